#pragma once

#include "compute/solve/check/solver.h"

namespace pagefit {

/// Fits one page of a block with a rank-revealing factorisation, and fills all that a solver fills.
/// It takes any page: wide, rank-deficient, non-finite, Toeplitz, near underflow or overflow.
void fitCarefully(const PageBlock& block, std::size_t page, Fit& fit);

/// The same for each page of the block whose status is Failed, on all threads. Adds them to counts.careful.
void redoFailedPages(const PageBlock& block, Fit& fit);

/// Checks the X that `fit` already holds for the block's pages, on all threads, and fills the rest.
void judgePages(const PageBlock& block, Precision precision, Fit& fit);

/// The largest backward error with which a page of m rows (those used) and n columns passes the check.
[[nodiscard]] double backwardErrorLimit(std::size_t rows, std::size_t columns, Precision precision);

} // namespace pagefit
