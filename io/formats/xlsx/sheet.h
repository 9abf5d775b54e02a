#pragma once

#include "io/formats/byte_source.h"

namespace pagefit {

/// What the cells of a workbook's sheets refer to.
struct WorkbookTables {
    enum class Shown : std::uint8_t { Number, Date, Time };

    std::vector<std::string> strings;
    std::vector<Shown> styles;
};

[[nodiscard]] std::vector<std::string> readSharedStrings(const ByteSource& part, const Progress& progress);
[[nodiscard]] std::vector<WorkbookTables::Shown> readCellStyles(const ByteSource& part,
                                                                const Progress& progress);

/// The sheet as a spreadsheet would save it with tabs, but with every digit: a line for each row from the
/// first.
[[nodiscard]] std::string sheetAsText(const ByteSource& part, const WorkbookTables& tables,
                                      const Progress& progress, std::vector<std::string>& notes);

} // namespace pagefit
