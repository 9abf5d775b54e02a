#pragma once

#include "io/formats/csv/table.h"

/// Which lines of a table make up each page.
namespace pagefit {

struct CsvKeys {
    const CsvColumn* page = nullptr;
    const CsvColumn* frequency = nullptr;
    const CsvColumn* row = nullptr;
    const CsvColumn* time = nullptr;
};

[[nodiscard]] CsvKeys findCsvKeys(const CsvTable& table);

struct CsvPaging {
    std::size_t pages = 0;
    std::size_t rows = 0;
    std::vector<std::size_t> order; ///< the line of data for each page and row
    std::vector<double> axis;       ///< empty without a frequency column
};

/// Throws InputError with a reason, not a whole message, where the lines do not make pages of one size.
[[nodiscard]] CsvPaging arrangeCsvLines(const CsvTable& table, const CsvKeys& keys);

} // namespace pagefit
