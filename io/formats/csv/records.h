#pragma once

#include "io/files/input_file.h"

#include <vector>

/// A text table as lines and cells.
namespace pagefit {

struct CsvRecord {
    std::string_view text;
    std::size_t line = 0; ///< from 1
};

/// The file's text with '\n' at each line end. UTF-16 becomes UTF-8; other bytes stay as they are.
[[nodiscard]] Buffer<char> readCsvText(const InputFile& file);

/// Lines that hold nothing but blanks and separators go to `emptyLines`. A quoted cell may span lines.
[[nodiscard]] std::vector<CsvRecord> splitCsvRecords(const InputFile& file, std::string_view text,
                                                     std::vector<CsvRecord>& emptyLines);

/// Fills `cells` with trimmed cells without their outer quotes. A space as separator means any run of blanks.
void splitCsvCells(std::string_view record, char separator, std::vector<std::string_view>& cells);

/// The length of the #, %, !, *, ; or // with which a trimmed line starts; 0 where it has none.
[[nodiscard]] std::size_t commentMarkLength(std::string_view line, char separator);
/// Such a line, unless it starts with a cell such as #N/A or ***.
[[nodiscard]] bool isCsvComment(std::string_view line, char separator);

[[nodiscard]] bool looksLikeText(std::string_view head);

} // namespace pagefit
