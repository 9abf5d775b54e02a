#pragma once

#include "compute/solve/check/solver.h"
#include "compute/solve/gpu.h"
#include "compute/solve/toeplitz/recursion.h"

/// Levinson-Durbin recursion for Hermitian Toeplitz pages.
namespace pagefit {

/// The largest Toeplitz page that is written out in full, for a dense solver or for the careful path.
inline constexpr std::size_t maxExpandedSize = 2048;

/// Multiply-adds that the recursion and its check cost for a page, roughly.
[[nodiscard]] inline double levinsonWork(Shape shape)
{
    return 8 * static_cast<double>(shape.rows * shape.rows * (1 + shape.outputs));
}

/// Takes packed Toeplitz blocks. Its solve() runs the recursion and the check.
class LevinsonPeer : public Peer {
public:
    /// k for each page.
    virtual void fetchReports(std::span<LevinsonReport> reports) = 0;
};

[[nodiscard]] std::unique_ptr<LevinsonPeer> makeCpuLevinson();
/// Defined only in a build with CUDA.
[[nodiscard]] std::unique_ptr<LevinsonPeer> makeGpuLevinson(Precision precision, CardChoice card);

/// In double precision, a page that fails the check or is nearly singular goes to the careful path.
[[nodiscard]] std::unique_ptr<Solver> levinsonSolver(std::unique_ptr<LevinsonPeer> peer, Precision precision);

/// Fills all but X for the page at `index` of the fit, from its k reports. Returns false where only a
/// factorisation can tell whether the page is right.
bool recordToeplitzPage(std::span<const LevinsonReport> reports, Precision precision, std::size_t index,
                        Fit& fit);

/// levinson::scaleExponent() of n entries.
[[nodiscard]] int scaleExponentOf(const Complex* values, std::size_t n);

} // namespace pagefit
