#include "io/results/writers/dataset.h"

#include "compute/base/errors.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/results/writers/writers.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pagefit {
namespace {

static_assert(std::endian::native == std::endian::little, "The writers label their bytes as little-endian.");

auto* datasetWriterFor(const std::filesystem::path& path)
{
    const std::string extension = outputExtension(path);
    if (extension == ".npz")
        return &writeNpz;
    if (extension == ".mat")
        return &writeMat;
    return extension == ".h5" || extension == ".hdf5" ? &writeHdf5 : nullptr;
}

template <class T>
void transposePages(std::span<const T> pages, std::size_t rows, std::size_t columns, std::byte* target)
{
    for (std::size_t start = 0; start < pages.size(); start += rows * columns)
        for (std::size_t row = 0; row < rows; ++row)
            for (std::size_t column = 0; column < columns; ++column, target += sizeof(T))
                std::memcpy(target, &pages[start + column * rows + row], sizeof(T));
}

} // namespace

std::size_t DatasetArray::pagesPerChunk() const
{
    constexpr std::size_t chunkBytes = std::size_t{1} << 20U;
    return std::max<std::size_t>(chunkBytes / (perPage() * elementBytes()), 1);
}

Buffer<std::byte> DatasetArray::rowMajorChunk(std::size_t first) const
{
    const std::size_t count = std::min(pagesPerChunk(), pages() - first) * perPage();
    const std::size_t columns = pageShape.empty() ? 1 : pageShape.back();
    Buffer<std::byte> chunk(count * elementBytes());
    std::visit(
        [&](auto span) {
            transposePages(span.subspan(first * perPage(), count), perPage() / columns, columns,
                           chunk.data());
        },
        values);
    return chunk;
}

std::string outputExtension(const std::filesystem::path& path)
{
    return lowerCase(pathText(path.extension()));
}

bool isDatasetFormat(const std::filesystem::path& path)
{
    return datasetWriterFor(path) != nullptr;
}

void requireDatasetFormat(const std::filesystem::path& path)
{
    if (!isDatasetFormat(path))
        throw InputError(pathText(path) +
                         ": the extension picks the format. End the name in .npz, .mat or .h5.");
}

void writeDataset(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
                  const Progress& progress)
{
    requireDatasetFormat(path);
    std::size_t total = 1;
    for (const DatasetArray& array : dataset.arrays)
        total += array.bytes();
    const std::string stage = "Writing " + pathText(path.filename());
    std::size_t done = 0;
    datasetWriterFor(path)(files, path, dataset, [&](std::size_t bytes) {
        done += bytes;
        progress.report(stage, static_cast<double>(done) / static_cast<double>(total));
    });
}

} // namespace pagefit
