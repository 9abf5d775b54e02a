#pragma once

#include "compute/verify/accuracy/audit.h"
#include "compute/verify/accuracy/comparison.h"

/// What comparisons and audits found, in plain words.
namespace pagefit {

/// A few words for a table: "rounding only", "wrong on 12 pages".
[[nodiscard]] std::string shortVerdict(const SolverScore& score);

/// A sentence or two that start with the solver's name.
[[nodiscard]] std::string verdictOn(const SolverScore& score, const Batch& batch);

/// Whether the solvers differ by rounding alone, and what the figures leave out.
[[nodiscard]] std::string verdictOn(const Comparison& comparison);

/// Which pages are wrong, how much it matters, and the cause.
[[nodiscard]] std::string verdictOn(const Audit& audit, const Batch& batch);

} // namespace pagefit
