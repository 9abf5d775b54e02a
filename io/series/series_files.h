#pragma once

#include "io/results/results.h"
#include "io/series/series_plan.h"

namespace pagefit {

/// Throws InputError for an extension that holds no series.
void requireSeriesFormat(const std::filesystem::path& path);

/// One of several files that are to be written all or none. The caller commits.
void stageSeries(StagedFiles& files, const std::filesystem::path& path, const SeriesPlan& plan,
                 const Series& series, const Progress& progress = {},
                 CsvStyle style = CsvStyle::CommaAndPoint);

/// All or none, in the format that each extension names.
void writeSeries(const std::vector<std::filesystem::path>& paths, const SeriesPlan& plan,
                 const Series& series, const Progress& progress = {},
                 CsvStyle style = CsvStyle::CommaAndPoint);

} // namespace pagefit
