#pragma once

#include "io/import/import.h"

namespace pagefit {

/// The part of importBatch for files that hold pages. Applies the choice of pages and the gains.
[[nodiscard]] Input importPages(const Source& source, const ImportSettings& settings,
                                const Progress& progress, std::optional<std::size_t> memoryLimit,
                                std::size_t bytesPerCell);

} // namespace pagefit
