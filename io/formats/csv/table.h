#pragma once

#include "compute/base/progress.h"
#include "compute/pages/batch.h"
#include "io/files/input_file.h"

namespace pagefit {

struct CsvColumn {
    Channel channel;
    std::shared_ptr<const Buffer<double>> real;      ///< null where the column cannot be used
    std::shared_ptr<const Buffer<double>> imaginary; ///< null for a real column
    std::string problem;                             ///< why it cannot be used
    bool isText = false;                             ///< whether it holds no number at all
};

struct CsvTable {
    std::vector<CsvColumn> columns;
    std::vector<std::size_t> lines; ///< of the file, for each line of data
    bool hasHeader = false;
    std::vector<std::string> notes;
};

/// A bad cell spoils only its column. A line of the wrong length is refused.
[[nodiscard]] CsvTable readCsvTable(const InputFile& file, const Progress& progress);

} // namespace pagefit
