#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

struct SolverChoice {
    std::string name; ///< from solverTable()
    std::string note; ///< why "auto" did not take the GPU
};

/// Turns the user's word into a solver that can run here and take the batch, or throws InputError.
[[nodiscard]] SolverChoice chooseSolver(const std::string& asked, const Batch& batch, Workload workload,
                                        bool searching);

/// The solver on the CPU that "auto" falls back to.
[[nodiscard]] std::string cpuSolverName(const Batch& batch);

} // namespace pagefit
