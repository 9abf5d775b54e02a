#include "compute/solve/toeplitz/levinson.h"

#include "compute/base/parallel.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/check/no_answer.h"

#include <algorithm>

namespace pagefit {
namespace {

/// A singular matrix gives a huge x that passes the check, so the size of the inverse is estimated as well.
bool isNearlySingular(const levinson::Sums<double>& sums, double n, Precision precision)
{
    const double growth = sums.b == 0 ? 0 : std::sqrt(sums.x / sums.b);
    const double inverseNorm = std::max(sums.predictor / std::abs(sums.pivot), growth);
    // A page in single precision gets no second try, so it is given up only where next to no digit is left.
    const double limit =
        precision == Precision::Single ? 0x1p24 / 32 : 0x1p53 / (32 * std::sqrt(n) * std::max(n, 8.0));
    return !(inverseNorm * std::sqrt(sums.column) < limit);
}

void recordNonFiniteToeplitzPage(std::size_t index, Fit& fit)
{
    const std::size_t k = fit.shape.outputs;
    std::fill_n(&fit.x[fit.entry(index, 0, 0)], fit.shape.columns * k, noAnswer);
    std::fill_n(&fit.relres[index * k], k, noValue);
    std::fill_n(&fit.columnNorm[index * fit.shape.columns], fit.shape.columns, noValue);
    fit.backwardError[index] = noValue;
    fit.rank[index] = -1;
    fit.status[index] = PageStatus::NonFinite;
}

class LevinsonSolver final : public Solver {
public:
    LevinsonSolver(std::unique_ptr<LevinsonPeer> peer, Precision precision)
        : m_peer(std::move(peer)), m_precision(precision)
    {
    }

    void fit(const PageBlock& block, Fit& fit) override
    {
        if (!block.toeplitz || block.weights != nullptr)
            throw std::invalid_argument("Levinson's recursion takes only Toeplitz pages, without weights.");
        // With the answers, a slice of this size fits on any card.
        constexpr std::size_t entriesPerSlice = std::size_t{1} << 22;
        const std::size_t pages = std::max<std::size_t>(entriesPerSlice / block.bPerPage(), 1);
        for (std::size_t first = 0; first < block.shape.pages; first += pages)
            fitSlice(block.slice({first, std::min(pages, block.shape.pages - first)}), fit);
    }

    [[nodiscard]] std::size_t pagesPerBlock(Shape shape) const override
    {
        return pagesForWork(levinsonWork(shape), 8);
    }

private:
    void fitSlice(const PageBlock& block, Fit& fit)
    {
        const std::size_t k = block.shape.outputs;
        Buffer<LevinsonReport> reports(block.shape.pages * k);
        PageBlock packed = block;
        Buffer<Complex> columns;
        if (block.a.pageStep == 0) {
            for (std::size_t page = 0; page < block.shape.pages; ++page)
                columns.insert(columns.end(), block.a.values(), block.a.values() + block.shape.rows);
            packed.a = Matrices::packed(columns.data(), block.shape.rows, block.shape.rows);
        }
        if (!packed.isPacked())
            throw std::invalid_argument("Levinson's recursion takes only packed pages.");
        m_peer->prepare(packed);
        m_peer->solve();
        m_peer->fetch({&fit.x[fit.entry(block.first, 0, 0)], block.shape.pages * block.bPerPage()});
        m_peer->fetchReports(reports);

        parallelFor(block.shape.pages, 64, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page)
                recordToeplitzPage({&reports[page * k], k}, m_precision, block.first + page, fit);
        });
        if (m_precision == Precision::Double && block.shape.columns <= maxExpandedSize)
            redoFailedPages(block, fit);
    }

    std::unique_ptr<LevinsonPeer> m_peer;
    Precision m_precision;
};

} // namespace

double LevinsonReport::backwardError() const
{
    const double scale = std::sqrt(sums.matrix) * std::sqrt(sums.x) + std::sqrt(sums.b);
    if (!std::isfinite(scale) || !std::isfinite(sums.residual))
        return std::numeric_limits<double>::infinity();
    return sums.residual == 0 ? 0 : std::sqrt(sums.residual) / scale;
}

bool recordToeplitzPage(std::span<const LevinsonReport> reports, Precision precision, std::size_t index,
                        Fit& fit)
{
    const std::size_t n = fit.shape.columns;
    std::fill_n(&fit.standardError[fit.entry(index, 0, 0)], n * reports.size(), noValue);
    fit.cond[index] = fit.errorBound[index] = noValue;
    fit.dominantRow[index] = -1;

    double backwardError = 0;
    bool nearlySingular = false;
    for (std::size_t output = 0; output < reports.size(); ++output) {
        const levinson::Sums<double>& sums = reports[output].sums;
        if (!std::isfinite(sums.column) || !std::isfinite(sums.b)) {
            recordNonFiniteToeplitzPage(index, fit);
            return true;
        }
        fit.relres[index * reports.size() + output] = sums.b == 0 ? 0 : std::sqrt(sums.residual / sums.b);
        backwardError = std::max(backwardError, reports[output].backwardError());
        nearlySingular = nearlySingular || isNearlySingular(sums, static_cast<double>(n), precision);
    }
    const bool passed = backwardError <= backwardErrorLimit(n, n, precision) && !nearlySingular;
    fit.backwardError[index] = backwardError;
    // The first column stands for all.
    std::fill_n(&fit.columnNorm[index * n], n,
                std::scalbln(std::sqrt(reports[0].sums.column), reports[0].columnExponent));
    fit.rank[index] = static_cast<std::int32_t>(n);
    fit.status[index] = passed ? PageStatus::Ok : PageStatus::Failed;
    return passed;
}

int scaleExponentOf(const Complex* values, std::size_t n)
{
    double largest = 0;
    for (const Complex value : std::span(values, n))
        largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
    return levinson::scaleExponent(largest);
}

std::unique_ptr<Solver> levinsonSolver(std::unique_ptr<LevinsonPeer> peer, Precision precision)
{
    return std::make_unique<LevinsonSolver>(std::move(peer), precision);
}

} // namespace pagefit
