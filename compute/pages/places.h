#pragma once

#include "compute/pages/batch.h"

/// Rows and pages as they are named to people.
namespace pagefit {

/// "run 2, 1.5 to 2.5 s"; empty unless the rows were cut from a recording.
[[nodiscard]] std::string describeRowOrigin(const Labels& labels, std::size_t row);
/// "Experiment 3 (run 2, 1.5 to 2.5 s)"
[[nodiscard]] std::string describeRow(const Labels& labels, std::size_t row);
/// "run 2, 1.5 to 2.5 s"
[[nodiscard]] std::string describeStretch(Stretch stretch);
/// "experiments 3, 5 and 6"
[[nodiscard]] std::string describeRows(std::span<const std::size_t> rows);
/// "120 Hz"
[[nodiscard]] std::string valueOnAxis(const Labels& labels, double value);
/// "5 to 1205 Hz", in whatever order the pages lie
[[nodiscard]] std::string describeAxis(const Labels& labels);
/// "at 50 Hz and 150 Hz", or "on pages 3 and 7"
[[nodiscard]] std::string describePages(const Labels& labels, std::span<const std::size_t> pages);

} // namespace pagefit
