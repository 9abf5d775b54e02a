#pragma once

#include "compute/solve/check/solver.h"

namespace pagefit {

/// pagefit's own solver on all cores, with one page in each vector lane.
[[nodiscard]] std::unique_ptr<Solver> makeCpuSolver();

} // namespace pagefit
