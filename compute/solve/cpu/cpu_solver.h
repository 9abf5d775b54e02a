#pragma once

#include "compute/solve/check/solver.h"
#include "compute/solve/kernel/arrays.h"

namespace pagefit {

/// Runs the kernels on the blocks of one fit after another, and leaves undecided pages to its caller.
class CpuKernelRunner {
public:
    /// `results` start at the block's first page.
    void fit(const PageBlock& block, const FitArrays& results);

private:
    std::vector<double> m_factor; ///< of one A for all pages, from the first block of this fit
};

/// pagefit's own solver on all cores, with one page in each vector lane.
[[nodiscard]] std::unique_ptr<Solver> makeCpuSolver();

} // namespace pagefit
