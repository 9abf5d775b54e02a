#pragma once

#include "compute/estimate/recording.h"

namespace pagefit {

/// The samples as they were at their nominal times, by band-limited interpolation. It is the same recording
/// where no channel has a skew.
[[nodiscard]] std::shared_ptr<const Recording> withoutSkew(std::shared_ptr<const Recording> recording);

} // namespace pagefit
