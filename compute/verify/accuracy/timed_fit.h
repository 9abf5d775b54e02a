#pragma once

#include "compute/verify/solvers.h"

namespace pagefit {

/// One solver's plain fit of A X ≈ B, with only what a Solver fills. Fit::seconds leaves out what is not the
/// solver's own work: loading its library, reading the pages, and the check of a peer's answers.
/// Throws InputError for rows that cannot be excluded.
[[nodiscard]] Fit timedFit(const SolverEntry& solver, const Batch& batch,
                           const std::set<std::size_t>& excludedRows = {}, const Progress& progress = {});

} // namespace pagefit
