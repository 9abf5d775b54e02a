#pragma once

#include "io/files/input_file.h"
#include "io/source/source.h"

namespace pagefit {

/// A result takes four for each entry of X, and a spreadsheet has as many.
inline constexpr std::size_t maxCsvColumns = 16'384;

struct CsvColumn {
    Channel channel;
    std::shared_ptr<const Buffer<double>> real;      ///< null where the column cannot be used
    std::shared_ptr<const Buffer<double>> imaginary; ///< null for a real column
    std::string problem;                             ///< why it cannot be used
    bool isText = false;                             ///< whether it holds no number at all
    std::string alias;
    std::shared_ptr<const Buffer<double>> seconds; ///< of a column of dates or times of day, since the first
    bool hasBadTime = false;                       ///< it holds the times of samples, and a cell that is none
};

struct CsvTable {
    std::vector<CsvColumn> columns;
    std::vector<std::size_t> lines; ///< of the file, for each line of data
    bool hasHeader = false;
    std::vector<std::string> notes;
    std::vector<StatedRate> rates;
    Channel source; ///< as the settings name the one channel of a file
};

/// A bad cell spoils only its column. A line of the wrong length is refused.
/// The separator is found, unless it is given.
[[nodiscard]] CsvTable readCsvTable(const InputFile& file, std::string_view text, const Progress& progress,
                                    std::optional<char> separator = {});

/// Adds the table's pages or columns to a source. Without a header it is also one matrix, of that name.
void listCsvTable(CsvTable table, const std::string& matrixName, Source& source);

} // namespace pagefit
