#include "compute/solve/check/careful.h"

#include "compute/base/parallel.h"
#include "compute/solve/kernel/bounds.h"

#include <Eigen/QR>
#include <Eigen/SVD>

#include <algorithm>

namespace pagefit {
namespace {

using DenseMatrix = Eigen::MatrixXcd;

double roundoffOf(Precision precision)
{
    return precision == Precision::Double ? unitRoundoff : 0x1p-24;
}

Complex timesPowerOfTwo(Complex value, int exponent)
{
    return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
}

/// Divides each column by a power of two near its largest entry, which is exact, and returns the exponents.
std::vector<int> scaleColumnsExactly(DenseMatrix& matrix)
{
    std::vector<int> exponents(matrix.cols());
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) {
        double largest = 0;
        for (const Complex value : matrix.col(j))
            largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
        std::frexp(largest, &exponents[j]);
        if (std::abs(exponents[j]) < 1000)
            matrix.col(j) *= std::ldexp(1.0, -exponents[j]);
        else
            for (Complex& value : matrix.col(j))
                value = timesPowerOfTwo(value, -exponents[j]);
    }
    return exponents;
}

DenseMatrix triangleOf(const Eigen::HouseholderQR<DenseMatrix>& qr)
{
    return qr.matrixQR().topRows(std::min(qr.rows(), qr.cols())).triangularView<Eigen::Upper>();
}

DenseMatrix inverseOfTriangle(const DenseMatrix& triangle)
{
    DenseMatrix inverse = DenseMatrix::Identity(triangle.rows(), triangle.rows());
    triangle.triangularView<Eigen::Upper>().solveInPlace(inverse);
    return inverse;
}

DenseMatrix adjointTimes(const DenseMatrix& left, const DenseMatrix& right)
{
    return left.adjoint() * right;
}

/// One page in scaled units, factorised by Householder QR and, near the rank limit, by an SVD of R.
/// S is A with unit-norm columns, and columns of zeros are left out of it.
class CarefulPage {
public:
    CarefulPage(const PageBlock& block, Fit& fit) : m_block(block), m_fit(fit) {}

    /// Takes a page of the block. One A for all pages is factorised only once.
    void turnTo(std::size_t page)
    {
        m_page = m_block.first + page;
        const bool known =
            m_factorised && m_block.a.pageStep == 0 && m_block.rejected == nullptr && m_block.weightStep == 0;
        if (!known)
            gatherInputs(page);
        m_b = gathered(page, m_block.shape.outputs,
                       [&](std::size_t row, std::size_t j) { return m_block.b(page, row, j); });
        m_finite = m_a.allFinite() && m_b.allFinite();
        if (!m_finite)
            return;
        m_bExponents = scaleColumnsExactly(m_b);
        if (known)
            return;
        m_aExponents = scaleColumnsExactly(m_a);
        dropDeadColumns();
        if (m_a.size() > 0)
            factorise();
        m_dominantRow = findDominantRow();
        m_factorised = true;
    }

    void fit(std::size_t page)
    {
        turnTo(page);
        solve();
        judge(Precision::Double);
        if (m_fit.status[m_page] == PageStatus::Failed && std::isfinite(m_fit.backwardError[m_page])) {
            correct();
            judge(Precision::Double);
        }
    }

    void solve()
    {
        if (!m_finite)
            return;
        std::ranges::fill(xOfPage(), Complex());
        if (m_rank > 0)
            addSolutionFor(m_b);
    }

    /// A step of refinement, for an answer that failed the check.
    void correct() { addSolutionFor(m_b - m_a * scaledSolution()); }

    /// Starts from X as the user gets it, so that an X lost to overflow or underflow fails too.
    void judge(Precision precision)
    {
        if (!m_finite) {
            reportNonFinite();
            return;
        }
        const DenseMatrix x = scaledSolution();
        const DenseMatrix residual = m_b - m_a * x;
        const double limit = backwardErrorLimit(m_rows.size(), m_fit.shape.columns, precision);
        double worstError = 0;
        double worstBound = 0;
        for (Eigen::Index output = 0; output < m_b.cols(); ++output) {
            const double size = (m_norms.array() * x.col(output).array().abs()).matrix().squaredNorm();
            const double measured = m_b.col(output).squaredNorm();
            const double rest = residual.col(output).squaredNorm();
            const double error = backwardError(residual.col(output), std::sqrt(size + measured), limit);
            const double bound =
                forwardErrorBound(error, m_inverseEigenvalue, size, measured, rest, roundoffOf(precision));
            worstError = std::max(worstError, error);
            worstBound = std::max(worstBound, m_rank == 0 ? 0 : std::isnan(bound) ? HUGE_VAL : bound);
            m_fit.relres[m_page * m_fit.shape.outputs + output] =
                measured > 0 ? std::sqrt(rest / measured) : 0;
            reportStandardErrors(output, rest);
        }
        if (!std::ranges::all_of(
                xOfPage(), [](Complex v) { return std::isfinite(v.real()) && std::isfinite(v.imag()); }))
            worstError = worstBound = HUGE_VAL;
        m_fit.backwardError[m_page] = worstError;
        m_fit.errorBound[m_page] = worstBound;
        m_fit.status[m_page] = worstError > limit ? PageStatus::Failed
                               : hasFullRank()    ? PageStatus::Ok
                                                  : PageStatus::RankDeficient;
        reportMatrix();
    }

private:
    [[nodiscard]] bool hasFullRank() const { return static_cast<std::size_t>(m_rank) == m_fit.shape.columns; }

    [[nodiscard]] std::span<Complex> xOfPage() const
    {
        return std::span(m_fit.x).subspan(m_fit.entry(m_page, 0, 0), m_fit.entry(1, 0, 0));
    }

    [[nodiscard]] std::span<double> normsOfPage() const
    {
        return std::span(m_fit.columnNorm).subspan(m_page * m_fit.shape.columns, m_fit.shape.columns);
    }

    template <class Entry>
    [[nodiscard]] DenseMatrix gathered(std::size_t page, std::size_t columns, Entry entry) const
    {
        DenseMatrix matrix(std::ssize(m_rows), static_cast<Eigen::Index>(columns));
        for (Eigen::Index j = 0; j < matrix.cols(); ++j)
            for (Eigen::Index i = 0; i < matrix.rows(); ++i)
                matrix(i, j) = entry(m_rows[i], j);
        for (Eigen::Index i = 0; i < matrix.rows() && m_block.weights != nullptr; ++i)
            matrix.row(i) *= std::sqrt(m_block.weight(page, m_rows[i]));
        return matrix;
    }

    /// Forgets all of the last A.
    void gatherInputs(std::size_t page)
    {
        m_factorised = false;
        m_rank = 0;
        m_cond = HUGE_VAL;
        m_inverseEigenvalue = 0;
        m_right.resize(0, 0);
        m_live.clear();
        m_rows.clear();
        for (std::size_t row = 0; row < m_block.shape.rows; ++row)
            if (m_block.usesRow(page, row))
                m_rows.push_back(row);
        m_a = gathered(page, m_block.shape.columns,
                       [&](std::size_t row, std::size_t j) { return m_block.input(page, row, j); });
    }

    void dropDeadColumns()
    {
        m_norms.resize(m_a.cols());
        for (Eigen::Index j = 0; j < m_a.cols(); ++j) {
            const double norm = m_a.col(j).norm();
            if (norm == 0)
                continue;
            m_norms[std::ssize(m_live)] = norm;
            m_a.col(std::ssize(m_live)) = m_a.col(j);
            m_live.push_back(j);
        }
        m_a.conservativeResize(Eigen::NoChange, std::ssize(m_live));
        m_norms.conservativeResize(std::ssize(m_live));
    }

    void factorise()
    {
        const auto n = static_cast<double>(m_fit.shape.columns);
        const double size = std::max({static_cast<double>(m_rows.size()), n, 8.0});
        m_qr.compute(m_a);
        m_triangle = triangleOf(m_qr) * m_norms.cwiseInverse().asDiagonal();
        if (m_a.rows() >= m_a.cols()) {
            m_inverse = inverseOfTriangle(m_triangle);
            if (m_inverse.norm() < 1 / (32 * unitRoundoff * std::sqrt(n) * size)) {
                const DenseMatrix identity = DenseMatrix::Identity(m_a.cols(), m_a.cols());
                m_rank = m_a.cols();
                m_inverseEigenvalue = eigenvalueBound(m_inverse.squaredNorm() - static_cast<double>(m_rank));
                m_cond = conditionBound(m_inverseEigenvalue,
                                        (adjointTimes(m_triangle, m_triangle) - identity).squaredNorm());
                return;
            }
        }
        revealRank(2 * unitRoundoff * size);
    }

    void revealRank(double threshold)
    {
        // The SVD takes a square matrix, so a wide R = L Qᴴ gives it L.
        const Eigen::Index order = m_triangle.rows();
        DenseMatrix square = m_triangle;
        DenseMatrix basis = DenseMatrix::Identity(m_triangle.cols(), order);
        if (order < m_triangle.cols()) {
            const Eigen::HouseholderQR<DenseMatrix> rows(DenseMatrix(m_triangle.adjoint()));
            square = triangleOf(rows).adjoint();
            basis.applyOnTheLeft(rows.householderQ());
        }
        const Eigen::JacobiSVD<DenseMatrix, Eigen::NoQRPreconditioner> svd(square, Eigen::ComputeFullU |
                                                                                       Eigen::ComputeFullV);
        const Eigen::VectorXd& values = svd.singularValues();
        m_rank = (values.array() > threshold * values[0]).count();
        m_cond = values[0] / values[m_rank - 1];
        m_inverseEigenvalue = 1 / (values[m_rank - 1] * values[m_rank - 1]);
        m_left = svd.matrixU().leftCols(m_rank) * values.head(m_rank).cwiseInverse().asDiagonal();
        m_right = basis * DenseMatrix(svd.matrixV().leftCols(m_rank));
        m_inverse = m_right * values.head(m_rank).cwiseInverse().asDiagonal();
    }

    /// The norms of the live columns in the user's units, over 2 to the power `exponent`.
    [[nodiscard]] Eigen::VectorXd usersNorms(int exponent) const
    {
        Eigen::VectorXd norms(m_norms.size());
        for (Eigen::Index j = 0; j < norms.size(); ++j)
            norms[j] = std::ldexp(m_norms[j], m_aExponents[m_live[j]] - exponent);
        return norms;
    }

    void addSolutionFor(DenseMatrix sides)
    {
        sides.applyOnTheLeft(m_qr.householderQ().adjoint());
        DenseMatrix y = sides.topRows(m_triangle.rows());
        if (m_right.size() == 0) {
            m_triangle.triangularView<Eigen::Upper>().solveInPlace(y);
        } else {
            y = adjointTimes(m_left, y);
            if (m_rank < m_a.cols() && addLeastNormInUsersUnits(y))
                return;
            y = m_right * y;
        }
        for (Eigen::Index j = 0; j < y.rows(); ++j)
            addToX(j, y.row(j) / m_norms[j], m_aExponents[m_live[j]]);
    }

    /// Finds the x of least norm with (D V)ᴴ x = `coordinates`, where D holds the column norms. Declines
    /// where they differ so much that this problem is itself ill-posed.
    bool addLeastNormInUsersUnits(DenseMatrix coordinates)
    {
        int exponent = m_aExponents[m_live.front()];
        for (const Eigen::Index column : m_live)
            exponent = std::max(exponent, m_aExponents[column]);
        const Eigen::VectorXd norms = usersNorms(exponent);
        if (m_rank > 1 && norms.maxCoeff() > 1e4 * norms.minCoeff())
            return false;
        // Multiplying by D V last keeps the small entries of x accurate.
        const DenseMatrix span = norms.asDiagonal() * m_right;
        const DenseMatrix inverse = inverseOfTriangle(triangleOf(Eigen::HouseholderQR<DenseMatrix>(span)));
        coordinates = inverse * adjointTimes(inverse, coordinates);
        const DenseMatrix x = span * coordinates;
        for (Eigen::Index j = 0; j < x.rows(); ++j)
            addToX(j, x.row(j), exponent);
        return true;
    }

    void addToX(Eigen::Index live, const Eigen::RowVectorXcd& values, int exponent)
    {
        for (Eigen::Index output = 0; output < values.size(); ++output)
            m_fit.x[m_fit.entry(m_page, m_live[live], output)] +=
                timesPowerOfTwo(values[output], m_bExponents[output] - exponent);
    }

    [[nodiscard]] DenseMatrix scaledSolution() const
    {
        DenseMatrix x(m_a.cols(), m_b.cols());
        for (Eigen::Index output = 0; output < x.cols(); ++output)
            for (Eigen::Index j = 0; j < x.rows(); ++j)
                x(j, output) = timesPowerOfTwo(m_fit.x[m_fit.entry(m_page, m_live[j], output)],
                                               m_aExponents[m_live[j]] - m_bExponents[output]);
        return x;
    }

    /// The estimate of Karlson and Waldén, unless a cheaper upper bound on it already passes.
    [[nodiscard]] double backwardError(const DenseMatrix& residual, double size, double limit) const
    {
        if (!std::isfinite(size) || !residual.allFinite())
            return HUGE_VAL;
        if (m_rank == 0 || residual.norm() == 0)
            return 0;
        const DenseMatrix slope = m_norms.cwiseInverse().asDiagonal() * adjointTimes(m_a, residual);
        const double damping = residual.norm() / size;
        double bound = std::min(damping, slope.norm() / residual.norm());
        if (m_rank == m_a.cols())
            bound = std::min(bound, adjointTimes(m_inverse, slope).norm() / size);
        if (bound <= limit)
            return bound;
        DenseMatrix damped = DenseMatrix::Zero(m_triangle.rows() + m_a.cols(), m_a.cols());
        damped.topRows(m_triangle.rows()) = m_triangle;
        damped.bottomRows(m_a.cols()).diagonal().setConstant(damping);
        const DenseMatrix inverse = inverseOfTriangle(triangleOf(Eigen::HouseholderQR<DenseMatrix>(damped)));
        return std::min(bound, adjointTimes(inverse, slope).norm() / size);
    }

    void reportStandardErrors(Eigen::Index output, double residualSquare)
    {
        const auto freedom = static_cast<double>(m_a.rows() - m_rank);
        for (Eigen::Index j = 0; j < static_cast<Eigen::Index>(m_fit.shape.columns); ++j)
            m_fit.standardError[m_fit.entry(m_page, j, output)] =
                hasFullRank() && freedom > 0
                    ? std::ldexp(std::sqrt(residualSquare / freedom) * m_inverse.row(j).norm() / m_norms[j],
                                 m_bExponents[output] - m_aExponents[j])
                    : NAN;
    }

    void reportMatrix()
    {
        m_fit.rank[m_page] = static_cast<std::int32_t>(m_rank);
        m_fit.cond[m_page] = m_cond;
        const std::span<double> norms = normsOfPage();
        std::ranges::fill(norms, 0);
        const Eigen::VectorXd live = usersNorms(0);
        for (Eigen::Index j = 0; j < live.size(); ++j)
            norms[m_live[j]] = live[j];
        m_fit.dominantRow[m_page] = m_dominantRow;
    }

    [[nodiscard]] std::int32_t findDominantRow() const
    {
        if (m_rank == 0 || m_rows.size() < 4 * m_fit.shape.columns)
            return -1;
        const DenseMatrix basis = m_a * DenseMatrix(m_norms.cwiseInverse().asDiagonal() * m_inverse);
        Eigen::Index row = 0;
        return basis.rowwise().squaredNorm().maxCoeff(&row) > 0.9 ? static_cast<std::int32_t>(m_rows[row])
                                                                  : -1;
    }

    void reportNonFinite()
    {
        const Shape shape = m_fit.shape;
        std::ranges::fill(xOfPage(), Complex(NAN, NAN));
        std::ranges::fill(normsOfPage(), NAN);
        std::fill_n(&m_fit.standardError[m_fit.entry(m_page, 0, 0)], shape.columns * shape.outputs, NAN);
        std::fill_n(&m_fit.relres[m_page * shape.outputs], shape.outputs, NAN);
        m_fit.cond[m_page] = m_fit.backwardError[m_page] = m_fit.errorBound[m_page] = NAN;
        m_fit.rank[m_page] = m_fit.dominantRow[m_page] = -1;
        m_fit.status[m_page] = PageStatus::NonFinite;
    }

    const PageBlock& m_block;
    Fit& m_fit;
    std::size_t m_page = 0;
    bool m_factorised = false;
    std::int32_t m_dominantRow = -1;
    bool m_finite = false;
    std::vector<std::size_t> m_rows;  ///< those used
    std::vector<Eigen::Index> m_live; ///< the columns that are not all zero
    std::vector<int> m_aExponents;
    std::vector<int> m_bExponents;
    DenseMatrix m_a; ///< the live columns, scaled by powers of two
    DenseMatrix m_b;
    Eigen::VectorXd m_norms; ///< of the columns of m_a
    Eigen::HouseholderQR<DenseMatrix> m_qr;
    DenseMatrix m_triangle; ///< R of S
    DenseMatrix m_inverse; ///< R⁻¹, or V Σ⁻¹ from the SVD: either way, times its adjoint it is (SᴴS)⁺
    DenseMatrix m_left;    ///< U Σ⁻¹ and V for the singular values kept; empty without an SVD
    DenseMatrix m_right;
    Eigen::Index m_rank = 0;
    double m_cond = HUGE_VAL;
    double m_inverseEigenvalue = 0;
};

/// Each piece factorises one A for all pages anew, so there should then be few pieces.
std::size_t grainFor(const PageBlock& block, std::size_t pages)
{
    return block.a.pageStep == 0 ? pages / threadCount() + 1 : 1;
}

} // namespace

double backwardErrorLimit(std::size_t rows, std::size_t columns, Precision precision)
{
    return passingError(static_cast<double>(rows), static_cast<int>(columns), roundoffOf(precision));
}

void fitCarefully(const PageBlock& block, std::size_t page, Fit& fit)
{
    CarefulPage(block, fit).fit(page);
}

void redoFailedPages(const PageBlock& block, Fit& fit)
{
    std::vector<std::size_t> failed;
    for (std::size_t page = 0; page < block.shape.pages; ++page)
        if (fit.status[block.first + page] == PageStatus::Failed)
            failed.push_back(page);
    fit.summary.counts.careful += failed.size();
    parallelFor(failed.size(), grainFor(block, failed.size()), [&](std::size_t begin, std::size_t end) {
        CarefulPage careful(block, fit);
        for (std::size_t index = begin; index < end; ++index)
            careful.fit(failed[index]);
    });
}

void judgePages(const PageBlock& block, Precision precision, Fit& fit)
{
    parallelFor(block.shape.pages, grainFor(block, block.shape.pages),
                [&](std::size_t begin, std::size_t end) {
                    CarefulPage careful(block, fit);
                    for (std::size_t page = begin; page < end; ++page) {
                        careful.turnTo(page);
                        careful.judge(precision);
                    }
                });
}

} // namespace pagefit
