#pragma once

#include "compute/pages/fit.h"
#include "compute/pages/page_block.h"

#include <memory>

namespace pagefit {

/// Fits blocks of one batch, again and again, so it may keep what it has seen of A and B.
class Solver {
public:
    virtual ~Solver() = default;

    /// Fills all that Fit lists as a solver's, for the pages from block.first on.
    virtual void fit(const PageBlock& block, Fit& fit) = 0;

    /// As many as take a fraction of a second, so that Cancel answers soon.
    [[nodiscard]] virtual std::size_t pagesPerBlock(Shape shape) const;

    /// The time that all calls of fit() have spent checking a peer's answers, which is not the peer's.
    [[nodiscard]] virtual double judgingSeconds() const { return 0; }
};

/// A solver's work in the three steps that a benchmark tells apart. Peers (the solvers that pagefit compares
/// itself with) are written this way, and supply only X.
class Peer {
public:
    virtual ~Peer() = default;

    /// Uploads the pages, or restores inputs that solve() overwrote. The block outlives solve().
    /// It is packed, and its rows are neither left out nor weighted.
    virtual void prepare(const PageBlock& block) = 0;
    /// Returns when the work is done.
    virtual void solve() = 0;
    /// A page that the library refused gets NaN.
    virtual void fetch(std::span<Complex> x) = 0;
};

/// The pages that all threads get through in a fraction of a second, if each takes this many multiply-adds
/// and a thread takes at least `together`.
[[nodiscard]] std::size_t pagesForWork(double work, std::size_t together);

enum class Precision { Double, Single };

/// Gives a peer dense copies where it needs them, and judges its answers with judgePages().
[[nodiscard]] std::unique_ptr<Solver> checkedSolver(std::unique_ptr<Peer> peer, Precision precision);

} // namespace pagefit
