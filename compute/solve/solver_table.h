#pragma once

#include "compute/solve/check/solver.h"

#include <string_view>

namespace pagefit {

/// One line of the table of solvers.
struct SolverEntry {
    std::string_view name;
    std::string_view description;
    /// Why it cannot run on this machine; empty where it can. May start the GPU.
    std::string (*unavailable)();
    /// Why it cannot take pages of this kind; empty where it can.
    std::string (*refuses)(Shape shape, bool toeplitz);
    /// `shape` is that of the whole batch.
    std::unique_ptr<Solver> (*make)(Shape shape);
    /// The bare peer, for timing; null where there is none. A Levinson solver's takes Toeplitz blocks.
    std::unique_ptr<Peer> (*makePeer)();
    /// Whether `make` only wraps `makePeer` in checkedSolver().
    bool suppliesOnlyX = false;
    Precision precision = Precision::Double;
};

/// Every solver but "auto", which is a choice among them.
[[nodiscard]] std::span<const SolverEntry> solverTable();

/// Throws InputError, with the known names, for an unknown one.
[[nodiscard]] const SolverEntry& findSolver(std::string_view name);

} // namespace pagefit
