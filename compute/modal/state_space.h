#pragma once

#include "compute/modal/model.h"

namespace pagefit {

/// From the modes and the constant, in modal form.
[[nodiscard]] StateSpace stateSpaceOf(const Model& model, std::size_t inputs);

} // namespace pagefit
