#pragma once

#include "compute/response/response.h"
#include "io/analysis/json.h"

namespace pagefit {

/// Tells a response what the settings of a result say of the method that made it. Throws Json::exception
/// where they are damaged.
void applyStoredMethod(const Json& settings, Response& response);

} // namespace pagefit
