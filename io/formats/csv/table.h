#pragma once

#include "io/formats/csv/sections.h"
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
    std::string heading = {};                      ///< as written, with its unit
};

struct CsvTable {
    std::vector<CsvColumn> columns;
    std::vector<std::size_t> lines; ///< of the file, for each line of data
    bool hasHeader = false;
    std::vector<std::string> notes;
    std::vector<StatedRate> rates;
    Channel source; ///< as the settings name the one channel of a file
    std::vector<SkippedItem> conditions;
};

/// A bad cell spoils only its column. A line of the wrong length is refused. `emptyLines` are the file's.
[[nodiscard]] CsvTable readCsvTable(const InputFile& file, CsvSection section,
                                    std::span<const CsvRecord> emptyLines, const Progress& progress);

/// Adds the pages or columns of each table in a text to a source. One without a header is also a matrix, of
/// that name. The separator is found, unless it is given.
void listCsvText(const InputFile& file, std::string_view text, std::optional<char> separator,
                 const std::string& matrixName, Source& source, const Progress& progress);

/// Moves what a table or a sheet holds into the source of its file, with `scope` before each name but `kept`.
void addScoped(Source part, const std::string& scope, const std::string& kept, Source& source);

} // namespace pagefit
