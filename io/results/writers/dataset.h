#pragma once

#include "compute/base/buffer.h"
#include "compute/base/progress.h"
#include "compute/pages/shape.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace pagefit {

class StagedFiles;

/// A byte that is 0 or 1, and is stored as the format's boolean.
enum class Flag : std::uint8_t {};

/// Borrowed values: a number, a vector or a column-major matrix for each page, with pages back to back.
/// NPZ and HDF5 store them pages first, and MAT pages last. A time series is a number for each sample.
struct DatasetArray {
    std::string name;
    std::variant<std::span<const Complex>, std::span<const double>, std::span<const float>,
                 std::span<const std::int64_t>, std::span<const std::int32_t>, std::span<const std::uint8_t>,
                 std::span<const Flag>>
        values;
    std::vector<std::size_t> pageShape; ///< no, one or two sizes

    [[nodiscard]] std::size_t perPage() const
    {
        return pageShape.empty() ? 1 : pageShape[0] * (pageShape.size() > 1 ? pageShape[1] : 1);
    }
    [[nodiscard]] std::size_t pages() const
    {
        return std::visit([](auto span) { return span.size(); }, values) / perPage();
    }
    [[nodiscard]] std::size_t elementBytes() const
    {
        return std::visit([](auto span) { return sizeof(span[0]); }, values);
    }
    [[nodiscard]] std::size_t bytes() const { return pages() * perPage() * elementBytes(); }

    /// Pages to convert at a time, so that no writer needs a second copy of the whole.
    [[nodiscard]] std::size_t pagesPerChunk() const;
    /// The chunk that starts at page `first`, with row-major pages.
    [[nodiscard]] Buffer<std::byte> rowMajorChunk(std::size_t first) const;
};

struct NamedText {
    std::string name;
    std::string text; ///< UTF-8
};

/// What a binary file is to hold.
struct Dataset {
    std::vector<DatasetArray> arrays;
    std::vector<NamedText> texts;
    /// Where set, a MAT file holds the first array, and a struct of this name with all the rest.
    std::string matStruct;
    std::vector<std::shared_ptr<const void>> owners = {};

    /// Takes over a vector that an array is to borrow.
    template <class Values>
    [[nodiscard]] std::span<const typename Values::value_type> keep(Values values)
    {
        const auto kept = std::make_shared<const Values>(std::move(values));
        owners.push_back(kept);
        return *kept;
    }
};

/// In lower case, with its dot.
[[nodiscard]] std::string outputExtension(const std::filesystem::path& path);

/// Whether the extension is .npz, .mat, .h5 or .hdf5.
[[nodiscard]] bool isDatasetFormat(const std::filesystem::path& path);
/// Throws InputError where it is not.
void requireDatasetFormat(const std::filesystem::path& path);

/// Writes in the format that the extension names. The caller commits.
void writeDataset(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
                  const Progress& progress = {});

} // namespace pagefit
