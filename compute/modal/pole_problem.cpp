#include "compute/modal/pole_problem.h"

#include "compute/base/lanes.h"
#include "compute/base/parallel.h"
#include "compute/modal/eigenvalues/eigenvalues.h"

#include <algorithm>

namespace pagefit {
namespace {

static_assert(blockLines % laneCount == 0);

Lanes lanesAt(const double* values)
{
    return Lanes(simd::LoadU(LaneTag(), values));
}

} // namespace

/// A complex value on each of a few lines.
struct LineValues {
    Lanes re{0.0};
    Lanes im{0.0};

    friend LineValues operator+(const LineValues& a, const LineValues& b)
    {
        return {a.re + b.re, a.im + b.im};
    }
    friend LineValues operator-(const LineValues& a, const LineValues& b)
    {
        return {a.re - b.re, a.im - b.im};
    }
    friend LineValues operator*(const LineValues& a, const Lanes& b) { return {a.re * b, a.im * b}; }
    friend LineValues operator*(const LineValues& a, const LineValues& b)
    {
        return {negMulAdd(a.im, b.im, a.re * b.re), mulAdd(a.re, b.im, a.im * b.re)};
    }
    [[nodiscard]] LineValues timesI() const { return {Lanes(0.0) - im, re}; }

    void storeIn(double* column) const
    {
        simd::StoreU(re.raw, LaneTag(), column);
        simd::StoreU(im.raw, LaneTag(), column + blockLines);
    }
    static LineValues from(const double* column) { return {lanesAt(column), lanesAt(column + blockLines)}; }
};

namespace {

/// 1 / (iω - pole)
inline LineValues fractionOf(const Lanes& omega, Complex pole)
{
    const Lanes re(-pole.real());
    const Lanes im = Lanes(pole.imag()) - omega;
    return LineValues{re, im} * (Lanes(1.0) / mulAdd(re, re, im * im));
}

/// Calls take(column, value) with the function that each coefficient multiplies.
inline void forEachTerm(const Lanes& omega, std::span<const Complex> poles, const auto& take)
{
    std::size_t column = 0;
    for (const Complex pole : poles) {
        const LineValues own = fractionOf(omega, pole);
        if (pole.imag() == 0) {
            take(column++, own);
            continue;
        }
        const LineValues twin = fractionOf(omega, std::conj(pole));
        take(column++, own + twin);
        take(column++, (own - twin).timesI());
    }
    take(column, LineValues{Lanes(1.0), Lanes(0.0)});
}

PoleSet solvedSet(std::vector<Complex> poles, double delay, std::span<const Triangle> triangles)
{
    const std::size_t unknowns = orderOf(poles) + 1;
    PoleSet set{std::move(poles), delay, 0};
    for (const Triangle& triangle : triangles) {
        const Triangle& problem = set.problems.emplace_back(triangle.leading(unknowns));
        set.coefficients.push_back(problem.solve());
        set.cost += problem(unknowns, unknowns) * problem(unknowns, unknowns);
    }
    if (std::isnan(set.cost))
        set.cost = INFINITY;
    return set;
}

/// What all curves leave, in the columns from `first` on, once their own coefficients are fitted.
Triangle sharedPart(std::span<const Triangle> triangles, std::size_t first, std::size_t spareColumns = 0)
{
    const std::size_t size = triangles.front().size() - first;
    Triangle shared(size + spareColumns);
    shared.absorb(triangles.size() * size, [&](std::size_t row, std::size_t column) {
        return column < size ? triangles[row / size](first + row % size, first + column) : 0;
    });
    return shared;
}

/// Of the function with these poles and coefficients; the real ones, and one of each pair.
std::vector<Complex> zerosOf(std::span<const Complex> poles, std::span<const double> coefficients)
{
    const std::size_t order = orderOf(poles);
    std::vector<double> matrix(order * order);
    std::size_t row = 0;
    for (const Complex pole : poles) {
        double* values = &matrix[row * order];
        for (std::size_t column = 0; column < order; ++column)
            values[column] = -static_cast<double>(widthOf(pole)) * coefficients[column] / coefficients[order];
        values[row] += pole.real();
        if (pole.imag() != 0) {
            values[row + 1] += pole.imag();
            values[order + row] = -pole.imag();
            values[order + row + 1] = pole.real();
        }
        row += widthOf(pole);
    }
    std::vector<Complex> zeros = eigenvaluesOf(matrix, order);
    std::erase_if(zeros, [](Complex zero) { return zero.imag() < 0; });
    return zeros;
}

} // namespace

/// A few lines of one curve.
struct PoleProblem::Lines {
    Lanes omega;
    Lanes weight;
    LineValues x; ///< without the delay
};

std::size_t orderOf(std::span<const Complex> poles)
{
    std::size_t order = 0;
    for (const Complex pole : poles)
        order += widthOf(pole);
    return order;
}

PoleProblem::PoleProblem(const Curves& data, Rules rules, std::function<void()> tick)
    : m_data(data), m_rules(rules), m_tick(std::move(tick)), m_omega(data.omega)
{
    const std::size_t padded = (m_omega.size() + blockLines - 1) / blockLines * blockLines;
    m_omega.resize(padded, 1);
    for (const Curves::Curve& curve : data.curves) {
        PaddedCurve& copy = m_curves.emplace_back(PaddedCurve{.weight = curve.weight});
        for (const Complex value : curve.x) {
            copy.real.push_back(value.real());
            copy.imaginary.push_back(value.imag());
        }
        for (std::vector<double>* values : {&copy.real, &copy.imaginary, &copy.weight})
            values->resize(padded);
    }
}

void PoleProblem::reweigh(std::size_t curve, std::span<const double> variance)
{
    for (std::size_t line = 0; line < variance.size(); ++line)
        if (const double own = m_data.curves[curve].weight[line]; own > 0)
            m_curves[curve].weight[line] = own / std::sqrt(variance[line]);
}

std::vector<Complex> PoleProblem::allowed(std::vector<Complex> poles) const
{
    for (Complex& pole : poles) {
        // Far away, a pole is only a second constant.
        pole /= std::max(1.0, std::abs(pole) / 100);
        if (pole.real() > m_rules.axis && std::abs(pole) >= m_rules.stableBeyond)
            pole.real(2 * m_rules.axis - pole.real());
    }
    return poles;
}

/// Calls visit(curve, linesAt) on all threads. Turning the data back by the delay changes no residual's size.
void PoleProblem::forEachCurve(double delay, const auto& visit) const
{
    std::vector<double> cosines;
    std::vector<double> sines;
    if (delay != 0)
        for (const double omega : m_omega) {
            cosines.push_back(std::cos(omega * delay));
            sines.push_back(std::sin(omega * delay));
        }
    parallelFor(m_curves.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            m_tick();
            const PaddedCurve& curve = m_curves[index];
            visit(index, [&](std::size_t line) {
                const LineValues x{lanesAt(&curve.real[line]), lanesAt(&curve.imaginary[line])};
                return Lines{lanesAt(&m_omega[line]), lanesAt(&curve.weight[line]),
                             delay == 0 ? x : x * LineValues{lanesAt(&cosines[line]), lanesAt(&sines[line])}};
            });
        }
    });
}

std::vector<Triangle> PoleProblem::factorise(std::span<const Complex> poles, double delay, std::size_t extra,
                                             const auto& fillExtra, const BlockVisitor& see) const
{
    const std::size_t size = orderOf(poles) + 2 + extra;
    std::vector<Triangle> triangles(m_curves.size(), Triangle(size));
    forEachCurve(delay, [&](std::size_t curve, const auto& linesAt) {
        Buffer<double> block(size * Triangle::blockRows);
        for (std::size_t first = 0; first < m_omega.size(); first += blockLines) {
            for (std::size_t line = 0; line < blockLines; line += laneCount) {
                const Lines lines = linesAt(first + line);
                const auto column = [&](std::size_t index) {
                    return &block[index * Triangle::blockRows + line];
                };
                forEachTerm(lines.omega, poles, [&](std::size_t index, const LineValues& term) {
                    (term * lines.weight).storeIn(column(index));
                });
                fillExtra(curve, lines, column);
                (lines.x * lines.weight).storeIn(column(size - 1));
            }
            if (see)
                see(curve, first, block);
            triangles[curve].absorbBlock(block);
        }
    });
    return triangles;
}

PoleSet PoleProblem::residues(std::vector<Complex> poles, double delay) const
{
    poles = allowed(std::move(poles));
    const std::vector<Triangle> triangles = factorise(poles, delay, 0, [](const auto&... /*unused*/) {});
    return solvedSet(std::move(poles), delay, triangles);
}

PoleSet PoleProblem::relocate(std::vector<Complex> poles, double delay, int steps) const
{
    PoleSet best;
    const auto keep = [&](PoleSet set) {
        if (best.problems.empty() || set.cost < best.cost)
            best = std::move(set);
    };
    // Seeks the σ, with the same poles, for which σ X has those poles too. Its zeros are the next ones.
    for (int step = 0; step < steps && !poles.empty(); ++step) {
        poles = allowed(std::move(poles));
        const std::size_t order = orderOf(poles);
        const std::vector<Triangle> triangles = factorise(
            poles, delay, order, [&](std::size_t /*curve*/, const Lines& lines, const auto& column) {
                for (std::size_t index = 0; index < order; ++index)
                    (LineValues::from(column(index)) * lines.x).storeIn(column(order + 1 + index));
            });
        keep(solvedSet(poles, delay, triangles));

        // The mean of σ's real part is to be 1, or σ = 0 would do.
        std::vector<Lanes> sums(order + 1, Lanes(0.0));
        for (std::size_t line = 0; line < m_omega.size(); line += laneCount)
            forEachTerm(lanesAt(&m_omega[line]), poles, [&](std::size_t index, const LineValues& term) {
                sums[index] = sums[index] + term.re;
            });
        double size = 0;
        for (const Triangle& triangle : triangles)
            size = std::hypot(size, triangle.columnNorm(triangle.size() - 1));
        Triangle shared = sharedPart(triangles, order + 1, 1);
        shared.absorb(1, [&](std::size_t /*row*/, std::size_t index) {
            return index > order ? size
                                 : size * simd::GetLane(simd::SumOfLanes(LaneTag(), sums[index].raw)) /
                                       static_cast<double>(m_omega.size());
        });
        poles = zerosOf(poles, shared.damped(1e-26).solve());
        if (orderOf(poles) != order)
            return best;
    }
    keep(residues(std::move(poles), delay));
    return best;
}

Triangle PoleProblem::jacobian(const PoleSet& set) const
{
    return sharedPart(linearised(set), orderOf(set.poles) + 1);
}

std::vector<Triangle> PoleProblem::linearised(const PoleSet& set, const BlockVisitor& see) const
{
    const std::size_t order = orderOf(set.poles);
    const auto fillDerivatives = [&](std::size_t curve, const Lines& lines, const auto& column) {
        const std::vector<double>& coefficients = set.coefficients[curve];
        LineValues model{Lanes(coefficients[order]) * lines.weight, Lanes(0.0)};
        std::size_t index = 0;
        for (const Complex pole : set.poles) {
            const Lanes re = Lanes(coefficients[index]) * lines.weight;
            const Lanes im = Lanes(pole.imag() == 0 ? 0 : coefficients[index + 1]) * lines.weight;
            const LineValues fraction = fractionOf(lines.omega, pole);
            const LineValues term = LineValues{re, im} * fraction;
            const LineValues slope = term * fraction;
            model = model + term;
            if (pole.imag() == 0) {
                slope.storeIn(column(order + 1 + index++));
                continue;
            }
            const LineValues twinFraction = fractionOf(lines.omega, std::conj(pole));
            const LineValues twinTerm = LineValues{re, Lanes(0.0) - im} * twinFraction;
            const LineValues twinSlope = twinTerm * twinFraction;
            model = model + twinTerm;
            (slope + twinSlope).storeIn(column(order + 1 + index++));
            (slope - twinSlope).timesI().storeIn(column(order + 1 + index++));
        }
        if (m_rules.fitsDelay)
            (model.timesI() * (Lanes(0.0) - lines.omega)).storeIn(column(2 * order + 1));
    };
    return factorise(set.poles, set.delay, order + (m_rules.fitsDelay ? 1 : 0), fillDerivatives, see);
}

PoleSet PoleProblem::polish(PoleSet set, int steps) const
{
    // A step that gains less moves nothing by more than a fifth of its standard error.
    const auto enough = [&] { return 0.02 * set.cost / static_cast<double>(m_data.values); };
    double damping = 1e-4;
    for (int step = 0; step < steps && (m_rules.fitsDelay || !set.poles.empty()); ++step) {
        const Triangle linear = jacobian(set);
        const double before = set.cost;
        for (int attempt = 0; attempt < 8 && set.cost == before; ++attempt) {
            const std::vector<double> move = linear.damped(damping).solve();
            std::vector<Complex> poles = set.poles;
            std::size_t index = 0;
            for (Complex& pole : poles) {
                pole += move[index++];
                if (pole.imag() != 0)
                    pole.imag(std::max(std::abs(pole.imag() + move[index++]), 1e-12));
            }
            PoleSet moved = residues(std::move(poles), set.delay + (m_rules.fitsDelay ? move.back() : 0));
            damping *= moved.cost < before ? 0.1 : 10;
            if (moved.cost < before)
                set = std::move(moved);
        }
        if (!(before - set.cost > enough()))
            break;
    }
    return set;
}

PoleSet PoleProblem::polishDelay(PoleSet set) const
{
    for (int step = 0; step < 20; ++step) {
        const Triangle linear = jacobian(set).withLast(0, orderOf(set.poles)).leading(1);
        PoleSet moved = residues(set.poles, set.delay + linear.solve().front());
        if (!(moved.cost < 0.999 * set.cost))
            break;
        set = std::move(moved);
    }
    return set;
}

std::vector<std::vector<Complex>> PoleProblem::residuals(const PoleSet& set) const
{
    std::vector<std::vector<Complex>> all(m_curves.size());
    forEachCurve(set.delay, [&](std::size_t curve, const auto& linesAt) {
        all[curve].reserve(m_omega.size());
        std::array<double, Triangle::blockRows> parts{};
        for (std::size_t line = 0; line < m_omega.size(); line += laneCount) {
            Lines lines = linesAt(line);
            forEachTerm(lines.omega, set.poles, [&](std::size_t index, const LineValues& term) {
                lines.x = lines.x - term * Lanes(set.coefficients[curve][index]);
            });
            lines.x.storeIn(parts.data());
            for (std::size_t lane = 0; lane < laneCount; ++lane)
                all[curve].emplace_back(parts[lane], parts[blockLines + lane]);
        }
        all[curve].resize(m_data.omega.size());
    });
    return all;
}

} // namespace pagefit
