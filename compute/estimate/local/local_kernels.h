#pragma once

#include "compute/estimate/kernel/local_search.h"

namespace pagefit {

/// The rows of each piece in a window are padded to a multiple of this, at most.
inline constexpr int widestLocalPadding = 8;

/// The work of that team of the stage, on this core.
void runOnCore(const LocalSurvey& stage, std::size_t team);
void runOnCore(const LocalAnswers& stage, std::size_t team);

} // namespace pagefit
