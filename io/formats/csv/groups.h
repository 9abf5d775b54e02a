#pragma once

#include "io/formats/csv/table.h"

/// Which columns of a table belong together.
namespace pagefit {

/// Replaces each pair such as A1_re and A1_im by one complex column A1.
void joinCsvParts(CsvTable& table);

/// Numbered columns such as A1 and A2, in the order of their numbers.
struct CsvGroup {
    std::string name;
    std::vector<const CsvColumn*> columns;
    std::string problem; ///< why they do not make an array

    [[nodiscard]] bool isSide() const { return name == "A" || name == "B"; }
};

[[nodiscard]] std::vector<CsvGroup> groupCsvColumns(const CsvTable& table);

} // namespace pagefit
