#pragma once

#include "compute/solve/solver_table.h"

namespace pagefit {

/// The engine's solvers, with the peers and the reference.
[[nodiscard]] std::span<const SolverEntry> solverTable();

[[nodiscard]] inline const SolverEntry& findSolver(std::string_view name)
{
    return findSolver(name, solverTable());
}

} // namespace pagefit
