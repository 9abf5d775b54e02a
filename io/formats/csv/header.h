#pragma once

#include "compute/pages/batch.h"
#include "io/formats/csv/dialect.h"

namespace pagefit {

struct CsvHeader {
    std::vector<Channel> columns;     ///< none where the table has no header
    std::vector<std::string> aliases; ///< for each column, or none
    CsvRecord record;
    std::size_t firstData = 0;              ///< among the records
    std::vector<std::string> notes;         ///< on lines that might have been data
    std::vector<std::string> headings = {}; ///< for each column, as written and with its unit; or none
};

/// Finds the header below any titles, with units in brackets or on a line of their own.
[[nodiscard]] CsvHeader findCsvHeader(std::span<const CsvRecord> records, const CsvDialect& dialect);

/// The cells of a line of words, as plain text.
[[nodiscard]] std::vector<std::string> headerCells(std::string_view record, char separator);

/// "x [mm]", "x (mm)" and "x / mm" have a unit, but "A(1)", "Re(A1)" and "A1 (re)" have none.
[[nodiscard]] Channel splitUnit(const std::string& cell);

[[nodiscard]] bool isPlainlyUnit(const std::string& cell);

} // namespace pagefit
