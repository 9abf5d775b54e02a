#pragma once

#include "io/formats/csv/records.h"

namespace pagefit {

/// How a table is written, as a sample of its lines shows.
struct CsvDialect {
    char separator = ',';
    char decimalMark = '.';
    bool decimalMarkIsSure = false;
    std::vector<bool> numeric; ///< for each column up to the last that holds numbers; empty if none does
    std::size_t width = 0;     ///< the cells of most lines
};

[[nodiscard]] CsvDialect detectCsvDialect(std::span<const CsvRecord> records, std::optional<char> known = {});

} // namespace pagefit
