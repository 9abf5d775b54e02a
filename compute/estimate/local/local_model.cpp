#include "compute/estimate/local/local_model.h"

#include <numbers>

namespace pagefit {
namespace {

/// A column with less than this share of new power depends on the others. Gram-Schmidt then keeps 10 digits.
constexpr double leastNewPower = 1e-12;
/// Where a transient mimics all but this share of a drive, the rest may be the noise of its sensor.
constexpr double leastDistinct = 0.05;
/// A slope and a bend raise the variance of X 2.25 times, or 9 times at the end of a window. Where they and
/// the transient together raise it more than this, what is left of the drive is no more than the tail of its
/// leakage.
constexpr double mostStretch = 50;
/// With fewer degrees of freedom, the band would be more than half as wide again.
constexpr Eigen::Index leastFreedom = 4;

} // namespace

void LocalModel::gather(Eigen::Index channel, Eigen::Ref<Eigen::VectorXcd> values) const
{
    for (std::size_t piece = 0; piece < m_lines.size(); ++piece)
        if (const auto [first, count, row] = m_lines[piece]; count > 0)
            values.segment(row, count) = m_spectra.pieces[piece].lines.col(channel).segment(first, count);
}

bool LocalModel::place(std::span<const double> places, LocalForm form)
{
    m_form = form;
    const double middle = (places.front() + places.back()) / 2;
    // At the ends of the axis, the window slides inwards.
    const double low = std::max(std::min(middle - form.halfWidth, m_top - 2 * form.halfWidth),
                                static_cast<double>(m_spectra.firstLine()));
    Eigen::Index rows = 0;
    m_lines.clear();
    for (const PieceSpectra& piece : m_spectra.pieces) {
        const auto first = static_cast<Eigen::Index>(std::ceil(low * piece.density));
        const auto last = std::min(static_cast<Eigen::Index>((low + 2 * form.halfWidth) * piece.density),
                                   piece.lines.rows() - 1);
        m_lines.push_back({first, std::max<Eigen::Index>(last + 1 - first, 0), rows});
        rows += m_lines.back().count;
    }
    m_offset.resize(rows);
    for (std::size_t piece = 0; piece < m_lines.size(); ++piece) {
        const auto [first, count, row] = m_lines[piece];
        const double step = 1 / (m_spectra.pieces[piece].density * form.halfWidth);
        for (Eigen::Index line = 0; line < count; ++line)
            m_offset[row + line] = static_cast<double>(first + line) * step - middle / form.halfWidth;
    }
    m_places = (Eigen::VectorXd::Map(places.data(), std::ssize(places)).array() - middle) / form.halfWidth;
    const Eigen::Index drives = m_spectra.drives.count;
    m_drives.resize(rows, drives);
    for (Eigen::Index drive = 0; drive < drives; ++drive)
        gather(m_spectra.drives.first + drive, m_drives.col(drive));
    m_norms = m_drives.colwise().norm().transpose();
    m_measured.resize(rows);
    m_bend.setZero();
    factor();

    double most = 0;
    m_distinct = 1;
    for (Eigen::Index drive = 0; drive < drives; ++drive)
        if (m_norms[drive] > 0) {
            const double share = m_triangle.col(drive).squaredNorm() / (m_norms[drive] * m_norms[drive]);
            most = std::max(most, share);
            m_distinct = std::min(m_distinct, share);
        }
    return most >= leastDistinct && rows - m_absorbed - 3 * drives - (form.rational ? 2 : 0) >= leastFreedom;
}

void LocalModel::factor()
{
    const Eigen::Index rows = m_drives.rows();
    const Eigen::Index drives = m_drives.cols();
    m_weight.setOnes(rows);
    for (Eigen::Index row = 0; row < (m_bend.isZero(0) ? 0 : rows); ++row) {
        const Complex value = 1.0 + m_offset[row] * (m_bend[0] + m_offset[row] * m_bend[1]);
        m_weight[row] = std::conj(value) / std::norm(value);
    }
    m_transient.setZero(rows, 3);
    m_absorbed = 0;
    for (std::size_t index = 0; index < m_lines.size(); ++index) {
        const PieceSpectra& piece = m_spectra.pieces[index];
        const auto [first, count, row] = m_lines[index];
        auto basis = m_transient.middleRows(row, count);
        for (Eigen::Index power = 0;
             power < std::min<Eigen::Index>(m_form.atRest && piece.rests ? 0 : 3, count);
             ++power, ++m_absorbed) {
            if (power > 0)
                basis.col(power) = basis.col(power - 1).cwiseProduct(m_offset.segment(row, count));
            else if (m_spectra.differenced)
                basis.col(0) =
                    m_weight.segment(row, count).cwiseProduct(piece.transient.segment(first, count));
            else
                basis.col(0) = m_weight.segment(row, count);
            for (Eigen::Index lower = 0; lower < power; ++lower)
                basis.col(power) -= basis.col(lower).dot(basis.col(power)) * basis.col(lower);
            basis.col(power) *= 1 / basis.col(power).norm();
        }
    }
    m_design.resize(rows, 3 * drives);
    m_basis.resize(rows, 3 * drives + 2);
    m_triangle.setZero(3 * drives + 2, 3 * drives + 2);
    m_probe.setZero(rows);
    m_leastPivot = 1;
    m_spreadKnown = false;
    for (Eigen::Index column = 0; column < 3 * drives; ++column) {
        if (column < drives)
            m_design.col(column) = m_drives.col(column).cwiseProduct(m_weight);
        else
            m_design.col(column) = m_design.col(column - drives).cwiseProduct(m_offset);
        m_basis.col(column) = m_design.col(column);
        orthogonalise(column);
        m_probe += m_basis.col(column);
    }
}

void LocalModel::removeTransient(Eigen::Ref<Eigen::VectorXcd> values) const
{
    if (m_absorbed == 0)
        return;
    for (const auto& [first, count, row] : m_lines) {
        auto own = values.segment(row, count);
        const auto basis = m_transient.middleRows(row, count);
        const Complex level = basis.col(0).dot(own);
        const Complex slope = basis.col(1).dot(own);
        const Complex bend = basis.col(2).dot(own);
        own -= level * basis.col(0) + slope * basis.col(1) + bend * basis.col(2);
    }
}

void LocalModel::orthogonalise(Eigen::Index column)
{
    auto values = m_basis.col(column);
    const double before = values.squaredNorm();
    removeTransient(values);
    for (Eigen::Index earlier = 0; earlier < column; ++earlier) {
        m_triangle(earlier, column) = m_basis.col(earlier).dot(values);
        values -= m_triangle(earlier, column) * m_basis.col(earlier);
    }
    const double square = values.squaredNorm();
    const double norm = square > leastNewPower * before ? std::sqrt(square) : 0;
    values *= norm > 0 ? 1 / norm : 0;
    m_triangle(column, column) = norm;
    if (column < m_design.cols())
        m_leastPivot = std::min(m_leastPivot, norm > 0 ? norm / std::sqrt(before) : 0);
}

void LocalModel::substitute(Eigen::Ref<Eigen::VectorXcd> shares) const
{
    for (Eigen::Index column = shares.size(); column-- > 0;) {
        const double pivot = m_triangle(column, column).real();
        shares[column] *= pivot > 0 ? 1 / pivot : 0;
        shares.head(column) -= shares[column] * m_triangle.col(column).head(column);
    }
}

double LocalModel::noiseOf(Eigen::Index response)
{
    gather(m_spectra.responses.first + response, m_measured);
    removeTransient(m_measured);
    m_numerators.noalias() = m_basis.leftCols(m_design.cols()).adjoint() * m_measured;
    return std::max(m_measured.squaredNorm() - m_numerators.squaredNorm(), 0.0) /
           static_cast<double>(m_design.rows() - m_absorbed - m_design.cols());
}

void LocalModel::solveNumerators(LocalAnswer& answer)
{
    m_numerators.noalias() = m_basis.leftCols(m_design.cols()).adjoint() * m_measured;
    substitute(m_numerators);
    answer.residual = m_measured;
    answer.residual.noalias() -= m_design * m_numerators;
    removeTransient(answer.residual);
    // Columns that are nearly alike leave the basis less than orthogonal, which one correction makes up for.
    if (m_leastPivot > 1e-2)
        return;
    m_work.noalias() = m_basis.leftCols(m_design.cols()).adjoint() * answer.residual;
    substitute(m_work);
    m_numerators += m_work;
    answer.residual.noalias() -= m_design * m_work;
    removeTransient(answer.residual);
}

void LocalModel::extendByDenominator(const Eigen::VectorXcd& modelled)
{
    const Eigen::Index first = m_design.cols();
    m_basis.col(first) = -modelled.cwiseProduct(m_weight).cwiseProduct(m_offset);
    m_basis.col(first + 1) = m_basis.col(first).cwiseProduct(m_offset);
    orthogonalise(first);
    orthogonalise(first + 1);
}

void LocalModel::measureSpread(const Eigen::MatrixXcd& x)
{
    const Eigen::Index drives = m_drives.cols();
    const Eigen::Index unknowns = 3 * drives + (m_form.rational ? 2 : 0);
    m_inverse.setIdentity(unknowns, unknowns);
    for (Eigen::Index column = 0; column < unknowns; ++column)
        substitute(m_inverse.col(column).head(column + 1));
    m_inverse.transposeInPlace();
    m_spread.resize(drives, m_places.size());
    double inflation = 1;
    double stretch = HUGE_VAL;
    for (Eigen::Index drive = 0; drive < drives; ++drive) {
        for (Eigen::Index place = 0; place < m_places.size(); ++place) {
            const double r = m_places[place];
            m_work = m_inverse.col(drive) +
                     r * (m_inverse.col(drives + drive) + r * m_inverse.col(2 * drives + drive));
            if (m_form.rational)
                m_work -=
                    r * x(drive, place) * (m_inverse.col(unknowns - 2) + r * m_inverse.col(unknowns - 1));
            m_spread(drive, place) = m_work.squaredNorm() / std::norm(1.0 + r * (m_bend[0] + r * m_bend[1]));
        }
        stretch = std::min(stretch, m_inverse.col(drive).head(3 * drives).squaredNorm() /
                                        m_inverse.col(drive).head(drives).squaredNorm());
        inflation = std::max(inflation, m_inverse.col(drive).head(drives).squaredNorm() *
                                            m_triangle.col(drive).squaredNorm());
    }
    m_guessed = !m_form.atRest && m_distinct < smoothShare && stretch > mostStretch * m_distinct;
    // Exact for two drives, and no more than the condition for more.
    m_cond = drives == 1 ? 1 : std::sqrt(inflation) + std::sqrt(inflation - 1);
    m_spreadKnown = !m_form.rational;
}

void LocalModel::fit(Eigen::Index response, LocalAnswer& answer)
{
    gather(m_spectra.responses.first + response, m_measured);
    if (m_form.rational && !m_bend.isZero(0)) {
        m_bend.setZero();
        factor();
    }
    solveNumerators(answer);
    // Levy's linear fit of Y D = N U + T comes first. Noise biases it, which two steps of Gauss and Newton
    // undo.
    for (int step = 0; m_form.rational; ++step) {
        m_work = step == 0 ? m_measured : m_measured - answer.residual;
        extendByDenominator(m_work);
        if (step == 3)
            break;
        m_work.noalias() = m_basis.adjoint() * answer.residual;
        substitute(m_work);
        m_bend += m_work.tail(2);
        factor();
        solveNumerators(answer);
    }

    const Eigen::Index drives = m_drives.cols();
    answer.x.resize(drives, m_places.size());
    for (Eigen::Index place = 0; place < m_places.size(); ++place) {
        const double r = m_places[place];
        const Complex denominator = 1.0 + r * (m_bend[0] + r * m_bend[1]);
        answer.x.col(place) = (m_numerators.head(drives) +
                               r * (m_numerators.segment(drives, drives) + r * m_numerators.tail(drives))) *
                              (std::conj(denominator) / std::norm(denominator));
    }
    if (!m_spreadKnown)
        measureSpread(answer.x);
    answer.spread = m_spread;
    answer.cond = m_cond;
    answer.lines = m_lines;
    answer.determined = m_leastPivot > 0;

    const auto rows = static_cast<double>(m_design.rows());
    const double measured = m_measured.squaredNorm();
    const double left = answer.residual.squaredNorm();
    answer.freedom = rows - static_cast<double>(m_absorbed + m_design.cols() + (m_form.rational ? 2 : 0));
    answer.noise = left / answer.freedom;
    answer.level = measured / rows;
    double unseen = m_form.atRest ? m_spectra.rounding[response] * rows : 0;
    for (std::size_t index = 0; index < m_lines.size() && m_form.atRest && m_spectra.differenced; ++index)
        if (const PieceSpectra& piece = m_spectra.pieces[index]; m_lines[index].count > 0)
            unseen += answer.noise * piece.levelNoise *
                      piece.transient.segment(m_lines[index].first, m_lines[index].count).squaredNorm() /
                      static_cast<double>(m_lines.size());
    answer.unseen = unseen * m_norms.cwiseAbs2().cwiseInverse();
    // The check: the residual of a right answer has no part along the design.
    answer.backwardError = measured > 0 ? std::sqrt(std::norm(m_probe.dot(answer.residual)) / measured) : 0;
    const double growth = answer.determined ? 1 / m_leastPivot : INFINITY;
    answer.errorBound = (answer.backwardError + rows * 0x1p-53) * growth;
    // A narrow band is good, but a model that does not fit raises the residual, which counts twice more.
    const double noise = std::max(answer.noise, 0x1p-100 * answer.level + 1e-300);
    const double disc = answer.freedom * std::expm1(std::log(20) / answer.freedom);
    answer.score = m_guessed ? NAN : std::log(m_spread.sum() * disc) + 3 * std::log(noise);
}

} // namespace pagefit
