#pragma once

#include "compute/pages/batch.h"

namespace pagefit {

/// "run 2, 1.5 to 2.5 s"; empty unless the rows were cut from a recording.
[[nodiscard]] std::string describeRowOrigin(const Batch& batch, std::size_t row);

} // namespace pagefit
