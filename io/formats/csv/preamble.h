#pragma once

#include "io/formats/csv/header.h"
#include "io/source/source.h"

/// The block of settings that oscilloscopes and loggers write above a table, or beside it.
namespace pagefit {

/// Where the line that passed for the header holds only units or settings, takes the channels' names from a
/// line above it. The names that it had remain as aliases.
void nameChannelsFromPreamble(std::span<const CsvRecord> records, const CsvDialect& dialect,
                              CsvHeader& header);

struct CsvSettings {
    std::vector<StatedRate> rates;
    Channel source; ///< of a file that holds one channel
    std::vector<SkippedItem> conditions;
};

[[nodiscard]] CsvSettings readCsvSettings(std::span<const CsvRecord> records, const CsvDialect& dialect,
                                          const CsvHeader& header);

} // namespace pagefit
