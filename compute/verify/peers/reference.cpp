#include "compute/base/parallel.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/kernel/work.h"
#include "compute/solve/toeplitz/levinson.h"
#include "compute/verify/peers/peers.h"

#include <qd/dd_real.h>

#include <algorithm>

// The operations of kernel/arithmetic.h, beside dd_real so that its templates find them.
static dd_real mulAdd(const dd_real& a, const dd_real& b, const dd_real& c)
{
    return c + a * b;
}

static dd_real negMulAdd(const dd_real& a, const dd_real& b, const dd_real& c)
{
    return c - a * b;
}

namespace pagefit {
namespace {

using Wide = Pair<dd_real>;

/// pᴴ q
Wide innerProduct(const Wide* p, const Wide* q, std::size_t count)
{
    Wide sum{0.0, 0.0};
    for (std::size_t i = 0; i < count; ++i)
        sum = plusConjProduct(sum, p[i], q[i]);
    return sum;
}

Wide widened(Complex value, int exponent)
{
    return {std::ldexp(value.real(), -exponent), std::ldexp(value.imag(), -exponent)};
}

Complex narrowed(const Wide& value, int exponent)
{
    return {std::ldexp(to_double(value.re), exponent), std::ldexp(to_double(value.im), exponent)};
}

/// Scales a column by a power of two, and returns the exponent taken out.
int widenColumn(const Complex* values, std::size_t count, Wide* target)
{
    const int exponent = scaleExponentOf(values, count);
    std::transform(values, values + count, target, [&](Complex value) { return widened(value, exponent); });
    return exponent;
}

/// Modified Gram-Schmidt on [A B], with columns left unnormalised, so that R has a unit diagonal.
class WideQr {
public:
    explicit WideQr(Shape shape)
        : m_rows(shape.rows), m_columns(shape.columns), m_width(shape.columns + shape.outputs),
          m_joined(m_rows * m_width), m_triangle(m_columns * m_width), m_exponents(m_width)
    {
    }

    /// Returns false where a column all but vanished, so that the rank is in doubt.
    bool solve(const Complex* a, const Complex* b, Complex* x)
    {
        for (std::size_t j = 0; j < m_width; ++j)
            m_exponents[j] =
                widenColumn(j < m_columns ? a + j * m_rows : b + (j - m_columns) * m_rows, m_rows, column(j));
        bool fullRank = true;
        for (std::size_t j = 0; j < m_columns; ++j)
            fullRank = eliminate(j) && fullRank;
        for (std::size_t j = m_columns; j < m_width; ++j)
            substitute(j, x + (j - m_columns) * m_columns);
        return fullRank;
    }

private:
    Wide* column(std::size_t j) { return &m_joined[j * m_rows]; }
    Wide& triangle(std::size_t i, std::size_t j) { return m_triangle[j * m_columns + i]; }

    bool eliminate(std::size_t pivot)
    {
        const Wide* q = column(pivot);
        const dd_real squaredNorm = innerProduct(q, q, m_rows).re;
        for (std::size_t j = pivot + 1; j < m_width; ++j) {
            const Wide overlap = innerProduct(q, column(j), m_rows);
            triangle(pivot, j) = {overlap.re / squaredNorm, overlap.im / squaredNorm};
            for (std::size_t row = 0; row < m_rows; ++row)
                column(j)[row] = minusProduct(column(j)[row], triangle(pivot, j), q[row]);
        }
        return to_double(squaredNorm) > 1e-16 * static_cast<double>(m_rows);
    }

    void substitute(std::size_t j, Complex* x)
    {
        for (std::size_t i = m_columns; i-- > 0;) {
            for (std::size_t later = i + 1; later < m_columns; ++later)
                triangle(i, j) = minusProduct(triangle(i, j), triangle(i, later), triangle(later, j));
            x[i] = narrowed(triangle(i, j), m_exponents[j] - m_exponents[i]);
        }
    }

    std::size_t m_rows;
    std::size_t m_columns;
    std::size_t m_width;
    std::vector<Wide> m_joined;
    std::vector<Wide> m_triangle;
    std::vector<int> m_exponents;
};

class WideQrPeer final : public HostPeer {
public:
    void solve() override
    {
        const Shape shape = m_block.shape;
        parallelFor(shape.pages, 1, [&](std::size_t begin, std::size_t end) {
            WideQr qr(shape);
            for (std::size_t page = begin; page < end; ++page) {
                PageBlock one = m_block.slice({page, 1});
                one.first = 0;
                Complex* x = &m_x[page * shape.columns * shape.outputs];
                if (shape.rows < shape.columns || !qr.solve(one.a.values(), one.b.values(), x))
                    replaceIfDeficient(one, x);
            }
        });
    }

private:
    static void replaceIfDeficient(const PageBlock& page, Complex* x)
    {
        Fit careful = makeFit(page.shape);
        fitCarefully(page, 0, careful);
        if (careful.rank[0] < static_cast<std::int32_t>(page.shape.columns))
            std::copy(careful.x.begin(), careful.x.end(), x);
    }
};

/// Solves one output of a Toeplitz page. `inverseNorm` gets an upper bound on that of the scaled matrix.
LevinsonReport wideLevinson(const Complex* column, const Complex* b, int n, Complex* x, double& inverseNorm)
{
    std::vector<Wide> memory(levinson::workingEntries(n));
    levinson::Recursion<levinson::OneWorker<dd_real>> recursion(memory.data(), n);
    const int columnExponent = widenColumn(column, n, recursion.t);
    const int bExponent = widenColumn(b, n, recursion.x);
    recursion.start();
    recursion.advance(0, n);

    // By the Gohberg-Semencul formula, the inverse is at most (Σ |a_i|)² / |pivot|.
    double predictorSum = 0;
    for (int i = 0; i < n; ++i) {
        predictorSum += std::abs(narrowed(recursion.a[i], 0));
        x[i] = narrowed(recursion.x[i], bExponent - columnExponent);
    }
    inverseNorm = predictorSum * predictorSum / std::abs(to_double(recursion.state.sums.pivot));

    recursion.startCheck();
    recursion.check(0, n, [&](int row) { return widened(b[row], bExponent); });
    return {recursion.state.sums.converted([](const dd_real& value) { return to_double(value); }),
            columnExponent};
}

/// Returns false where the page needs QR.
bool fitByWideLevinson(const PageBlock& block, std::size_t page, Fit& fit)
{
    const std::size_t n = block.shape.rows;
    const std::size_t index = block.first + page;
    std::vector<LevinsonReport> reports;
    double inverseNorm = 0;
    for (std::size_t output = 0; output < block.shape.outputs; ++output)
        reports.push_back(wideLevinson(block.a.values(page), block.b.values(page, output),
                                       static_cast<int>(n), &fit.x[fit.entry(index, 0, output)],
                                       inverseNorm));
    if (!recordToeplitzPage(reports, Precision::Double, index, fit))
        return false;
    if (fit.status[index] == PageStatus::NonFinite)
        return true;

    const double cond = std::sqrt(reports[0].sums.matrix) * inverseNorm;
    fit.errorBound[index] = (2 * fit.backwardError[index] + 0x1p-51) * cond;
    // An answer beyond the range of a double is left to the dense check, which starts from X as stored.
    const std::span x(&fit.x[fit.entry(index, 0, 0)], block.bPerPage());
    const bool stored = std::abs(scaleExponentOf(x.data(), x.size())) < 970 &&
                        std::all_of(x.begin(), x.end(), [](Complex z) { return std::isfinite(std::abs(z)); });
    if (stored && fit.backwardError[index] * cond < 0x1p-56)
        return true;
    fit.status[index] = PageStatus::Failed;
    return false;
}

class ReferenceSolver final : public Solver {
public:
    void fit(const PageBlock& block, Fit& fit) override
    {
        if (!block.toeplitz) {
            m_dense->fit(block, fit);
            return;
        }
        std::vector<std::uint8_t> done(block.shape.pages);
        parallelFor(done.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page)
                done[page] = fitByWideLevinson(block, page, fit) ? 1 : 0;
        });
        for (std::size_t page = 0; page < done.size(); ++page)
            if (done[page] == 0 && block.shape.columns <= maxExpandedSize)
                m_dense->fit(block.slice({page, 1}), fit);
    }

    /// Sized for QR, whatever the pages, since any may need it.
    [[nodiscard]] std::size_t pagesPerBlock(Shape shape) const override
    {
        return pagesForWork(30 * fitWork(shape), 1);
    }

private:
    std::unique_ptr<Solver> m_dense = checkedSolver(std::make_unique<WideQrPeer>(), Precision::Double);
};

} // namespace

std::unique_ptr<Solver> makeReferenceSolver()
{
    return std::make_unique<ReferenceSolver>();
}

} // namespace pagefit
