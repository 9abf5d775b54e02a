#pragma once

#include "compute/pages/batch.h"
#include "io/formats/csv/dialect.h"

namespace pagefit {

struct CsvHeader {
    std::vector<Channel> columns; ///< none where the table has no header
    CsvRecord record;
    std::size_t firstData = 0;      ///< among the records
    std::vector<std::string> notes; ///< on lines that might have been data
};

/// Finds the header below any titles, with units in brackets or on a line of their own.
[[nodiscard]] CsvHeader findCsvHeader(std::span<const CsvRecord> records, const CsvDialect& dialect);

} // namespace pagefit
