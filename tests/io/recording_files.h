#pragma once

#include "compute/base/errors.h"
#include "io/formats/open_source.h"
#include "io/source/source.h"
#include "tests/support/scratch_folder.h"

#include <algorithm>
#include <bit>

/// Builds small recordings byte by byte, and reads them back.
namespace pagefit {

using Short = std::int16_t;

struct ByteWriter {
    std::endian order = std::endian::little;
    std::string bytes;

    template <class... Numbers>
    ByteWriter& add(Numbers... numbers)
    {
        (addOne(numbers), ...);
        return *this;
    }
    ByteWriter& raw(const std::string& text)
    {
        bytes += text;
        return *this;
    }
    /// After its length.
    ByteWriter& text(const std::string& text)
    {
        return add(static_cast<std::uint32_t>(text.size())).raw(text);
    }

private:
    template <class Number>
    void addOne(Number number)
    {
        auto stored = std::bit_cast<std::array<char, sizeof(Number)>>(number);
        if (order != std::endian::native)
            std::ranges::reverse(stored);
        bytes.append(stored.data(), stored.size());
    }
};

/// A file with these bytes, opened.
struct OpenedRecording {
    explicit OpenedRecording(const std::string& bytes)
    {
        folder.write("rig", bytes);
        source = openSource({folder / "rig"});
    }

    [[nodiscard]] const ArrayInfo& info(const std::string& name) const
    {
        return findArray(source, name)->info;
    }
    [[nodiscard]] std::vector<double> samples(const std::string& name, std::size_t first = 0) const
    {
        std::vector<double> values(info(name).size() - first);
        findArray(source, name)->readReal(first, values);
        return values;
    }
    [[nodiscard]] std::vector<Complex> values(const std::string& name) const
    {
        std::vector<Complex> values(info(name).size());
        findArray(source, name)->read(0, values);
        return values;
    }

    ScratchFolder folder;
    Source source;
};

/// The message of the InputError that `work` throws; empty if it throws none.
template <class Work>
QString recordingRefusal(Work work)
{
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

inline QString refusalOfRecording(const std::string& bytes)
{
    return recordingRefusal([&] { const OpenedRecording opened(bytes); });
}

} // namespace pagefit
