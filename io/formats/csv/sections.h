#pragma once

#include "io/formats/csv/dialect.h"

namespace pagefit {

/// One table of a file, with the titles above it.
struct CsvSection {
    std::vector<CsvRecord> records;
    CsvDialect dialect;
};

/// An analyser's file may hold several tables among its settings. Where one of them names a frequency, and
/// one a phase or an imaginary part, each is a section. Any other text is one, so a stray line never cuts a
/// recording short.
[[nodiscard]] std::vector<CsvSection> findCsvSections(std::vector<CsvRecord> records,
                                                      std::optional<char> separator,
                                                      std::vector<std::string>& notes);

} // namespace pagefit
