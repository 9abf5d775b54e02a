#pragma once

#include "app/c/result.h"

namespace pagefit {

/// All that "pagefit-cli model" would write and say of a finished response. It lies in host memory.
[[nodiscard]] Result modelResult(const pagefit_lines* given, const Call& call);

} // namespace pagefit
