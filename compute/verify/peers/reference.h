#pragma once

#include "compute/solve/check/solver.h"

namespace pagefit {

/// The yardstick: QR in double-double arithmetic (about 32 digits), rounded once at the end. Toeplitz pages
/// take Levinson's recursion in that arithmetic wherever its residual shows it to be as good.
/// A page of rank below n has no single right answer, and gets the careful path's, in double precision.
[[nodiscard]] std::unique_ptr<Solver> makeReferenceSolver();

} // namespace pagefit
