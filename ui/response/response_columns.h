#pragma once

#include "ui/plots/plot.h"
#include "ui/response/response_settings.h"

namespace pagefit {

/// "X(1,2) gap / coil"
[[nodiscard]] QString entryColumnName(const ResponseScene& scene, std::size_t input, std::size_t output);

/// `table`, then magnitude and phase of every entry, in sight or not; then the coherence and the bands where
/// they are switched on, the model, and each overlay behind its own axis.
[[nodiscard]] std::vector<PlotColumn> responseColumns(std::vector<PlotColumn> table,
                                                      const ResponseSettings& settings);

} // namespace pagefit
