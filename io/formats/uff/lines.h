#pragma once

#include "io/formats/read_ahead.h"

#include <vector>

namespace pagefit {

/// Walks through the lines of a universal file, which were once punched cards with numbers in fixed fields.
class UffLines {
public:
    explicit UffLines(const InputFile& file) : m_file(file), m_reader(file, 65536) {}

    [[nodiscard]] std::uint64_t offset() const { return m_offset; }
    [[nodiscard]] bool atEnd() const { return m_offset >= m_file.size(); }

    /// The next line without its end, valid until the next call. Refuses a file that has no more.
    std::string_view next();

    /// Reads on to the line that closes a dataset in text, unless that was the last one read.
    void finishDataset();

    /// Passes over a binary block if the dataset's closing line follows it, with or without a line end
    /// between.
    [[nodiscard]] bool skipBlock(std::uint64_t bytes);

    /// Appends the numbers of the line last read. `widths` are those of its fields, and repeat.
    void readNumbers(std::span<const std::size_t> widths, std::vector<double>& numbers) const;

    /// Refuses the file at the line last read.
    [[noreturn]] void damaged(std::string_view cause) const;

private:
    const InputFile& m_file;
    ReadAhead m_reader;
    std::uint64_t m_offset = 0;
    std::size_t m_lineNumber = 0;
    std::string_view m_line;
    bool m_closed = false;
};

/// Whether a line is the "-1" that opens and closes every dataset.
[[nodiscard]] bool isUffDelimiter(std::string_view line);

} // namespace pagefit
