#pragma once

#include "io/results/results.h"
#include "io/results/writers/dataset.h"

#include <iosfwd>

namespace pagefit {

/// One header line, and one line a page.
void writeCsv(std::ostream& stream, const Outcome& outcome, CsvStyle style, const Progress& progress);
/// The same for any arrays, of which there must be two or more.
void writeCsv(std::ostream& stream, const std::vector<DatasetArray>& arrays, CsvStyle style,
              const Progress& progress);
/// One header line, and one line for each mode of the model.
void writeModesCsv(std::ostream& stream, const Outcome& outcome, CsvStyle style);

[[nodiscard]] constexpr char csvSeparatorOf(CsvStyle style)
{
    return style == CsvStyle::CommaAndPoint ? ',' : ';';
}

/// Appends a number that reads back to the same double, and a separator.
void appendCsvNumber(std::string& line, double value, CsvStyle style);

/// Appends a field that a spreadsheet takes as text and never as a formula, and a separator.
void appendCsvText(std::string& line, std::string_view text, CsvStyle style);

/// Turns the last separator into a line end.
void endCsvLine(std::string& line);

} // namespace pagefit
