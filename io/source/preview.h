#pragma once

#include "io/source/source.h"

namespace pagefit {

/// Up to `count` values from the corner of each array, or none where they cannot be read.
[[nodiscard]] std::vector<std::vector<Complex>> firstValues(std::span<const std::shared_ptr<Array>> arrays,
                                                            std::size_t count, const Progress& progress);

} // namespace pagefit
