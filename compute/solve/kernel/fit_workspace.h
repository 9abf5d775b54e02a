#pragma once

#include "compute/solve/kernel/page_algebra.h"
#include "compute/solve/kernel/page_verdict.h"

namespace pagefit {

/// What PageFit and its passes over the rows keep in a workspace, beside the algebra.
template <class Team, int N>
struct FitWorkspace : PageAlgebra<Team, N> {
    using Real = typename Team::Real;
    static constexpr int fixedColumns = N;

    const PageArrays& pages;

    PAGEFIT_KERNEL Real& perPage(int slot) const { return this->team.workspace[this->plan.perPage + slot]; }

    PAGEFIT_KERNEL Real& inverseSquare(int j) const { return this->perColumn(1, j); }
    PAGEFIT_KERNEL Real& residualSquare(int output) const { return this->perOutput(0, output); }
    PAGEFIT_KERNEL Real& dominantKey() const { return perPage(1); }
    PAGEFIT_KERNEL Real& inverseTrace() const { return perPage(2); }
    PAGEFIT_KERNEL Real& liveColumns() const { return perPage(3); }

    /// A leverage is at most the squared norm of its row of S times the largest eigenvalue of (SᴴS)⁻¹. That
    /// takes n steps and not n², and clears most pages: no row dominates whose squared norm is below this.
    PAGEFIT_KERNEL Real harmlessRowSquare() const
    {
        return Real(dominantLeverage - 0.1) / eigenvalueBound(inverseTrace() - liveColumns());
    }
};

} // namespace pagefit
