#pragma once

#include "io/import/response/parts.h"

namespace pagefit {

/// Whether the files hold a finished response, and no measurement that is yet to be solved.
[[nodiscard]] bool holdsResponse(const Source& source);

/// Reads pagefit's own results, the responses of a UFF file, a table of frequency with real and imaginary
/// parts or with magnitude and phase, or any arrays X, axis and perhaps stderr. Throws InputError.
[[nodiscard]] Input importResponse(const Source& source);

} // namespace pagefit
