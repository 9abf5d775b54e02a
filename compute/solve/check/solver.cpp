#include "compute/base/parallel.h"
#include "compute/base/stopwatch.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/kernel/work.h"

#include <algorithm>

namespace pagefit {
namespace {

class CheckedSolver : public Solver {
public:
    CheckedSolver(std::unique_ptr<Peer> peer, Precision precision)
        : m_peer(std::move(peer)), m_precision(precision)
    {
    }

    void fit(const PageBlock& block, Fit& fit) override
    {
        if (block.toeplitz || !block.isPacked() || block.excluded != nullptr || block.rejected != nullptr ||
            block.weights != nullptr)
            solveCopies(block, fit);
        else
            solve(block, block.first, fit);
        const Stopwatch stopwatch;
        judgePages(block, m_precision, fit);
        m_judgingSeconds += stopwatch.seconds();
    }

    [[nodiscard]] std::size_t pagesPerBlock(Shape shape) const override
    {
        return pagesForWork(4 * fitWork(shape), 1);
    }
    [[nodiscard]] double judgingSeconds() const override { return m_judgingSeconds; }

private:
    void solve(const PageBlock& dense, std::size_t firstPage, Fit& fit)
    {
        m_peer->prepare(dense);
        m_peer->solve();
        m_peer->fetch(
            std::span(fit.x).subspan(fit.entry(firstPage, 0, 0), fit.entry(dense.shape.pages, 0, 0)));
    }

    void solveCopies(const PageBlock& block, Fit& fit)
    {
        constexpr std::size_t valuesPerCopy = std::size_t{1} << 22;
        const Shape shape = block.shape;
        const std::size_t step = valuesPerCopy / (shape.rows * (shape.columns + shape.outputs)) + 1;
        for (std::size_t first = 0; first < shape.pages; first += step) {
            const Pages copy = denseCopy(block.slice({first, std::min(step, shape.pages - first)}));
            solve(wholeBlock(copy), block.first + first, fit);
        }
    }

    std::unique_ptr<Peer> m_peer;
    Precision m_precision;
    double m_judgingSeconds = 0;
};

} // namespace

std::size_t pagesForWork(double work, std::size_t together)
{
    return std::max(static_cast<std::size_t>(4e9 / work), together * threadCount());
}

std::size_t Solver::pagesPerBlock(Shape shape) const
{
    return pagesForWork(fitWork(shape), 8);
}

std::unique_ptr<Solver> checkedSolver(std::unique_ptr<Peer> peer, Precision precision)
{
    return std::make_unique<CheckedSolver>(std::move(peer), precision);
}

} // namespace pagefit
