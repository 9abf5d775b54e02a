#pragma once

#include "compute/solve/solver_table.h"

namespace pagefit {

/// What a fit may use. A Progress cancels it.
struct Context {
    std::size_t threads = 0; ///< at most; 0 for all
    CardChoice card = {};
    std::span<const SolverEntry> solvers = ownSolvers();
};

struct SolverChoice {
    const SolverEntry* solver = nullptr;
    std::string note = {}; ///< why "auto" did not take the GPU
};

/// The solver that the user's word stands for. "cpu" and "gpu" mean pagefit's own for such pages.
[[nodiscard]] SolverChoice solverMeant(const std::string& asked, const Pages& batch, Workload workload,
                                       bool searching, const Context& context);

/// The same, but throws InputError unless it can run here and take the batch.
[[nodiscard]] SolverChoice chooseSolver(const std::string& asked, const Pages& batch, Workload workload,
                                        bool searching, const Context& context);

/// pagefit's own solver for such pages.
[[nodiscard]] const SolverEntry* ownSolver(Device device, const Pages& batch, const Context& context);

} // namespace pagefit
