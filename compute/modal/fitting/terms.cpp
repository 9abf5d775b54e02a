#include "compute/modal/fitting/terms.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

/// For each term, the first one of its cluster. Terms that make up for each other move about as far. One that
/// the data hold fast stays out, since the second order of a neighbour's move would be far too much for it.
std::vector<Index> clustersOf(const Curves& curves, const Terms& terms, const ComplexMatrix& step)
{
    // Beyond it, the square of the greater move outweighs the lesser from a tenth of a reach on.
    constexpr double widestRatio = 10;
    std::vector<double> reach;
    std::vector<double> move;
    for (const Term& term : terms) {
        const auto own = step.col(std::ssize(reach));
        reach.push_back(term.held ? 0 : curves.reachOf(term.pole));
        move.push_back(
            std::hypot(std::abs(own[0]) / curves.reachOf(term.pole), own.tail(curves.inputs).norm()));
    }
    std::vector<Index> cluster = indicesBelow(std::ssize(terms));
    for (std::size_t a = 0; a < terms.size(); ++a)
        for (std::size_t b = 0; b < a; ++b)
            // A pole and its mirror image are two reaches apart, and must stay strangers.
            if (cluster[a] != cluster[b] &&
                std::max(move[a], move[b]) <= widestRatio * std::min(move[a], move[b]) &&
                std::norm(terms[a].pole - terms[b].pole) < std::pow(1.5 * std::min(reach[a], reach[b]), 2)) {
                const auto [low, high] = std::pair<Index, Index>(std::minmax(cluster[a], cluster[b]));
                std::ranges::replace(cluster, high, low);
            }
    return cluster;
}

/// The y of (I + columns columnsᴴ) y = b.
ComplexVector solveDamped(const ComplexMatrix& columns, ComplexMatrix b)
{
    ComplexMatrix turned(columns.rows(), 2 * columns.cols());
    turned << columns, Complex(0, 1) * columns;
    Matrix gram = Matrix::Identity(2 * columns.rows(), 2 * columns.rows());
    addProduct(gram, asReal(turned), asReal(turned).transpose());
    Cholesky(gram, gram.diagonal()).solve(asReal(b));
    return b;
}

/// The states z' = A z + B u of a cluster, in real form, with A diagonal before the step. A coupling A(a, b)
/// changes the participation of a by A(a, b) B(b) / (pole a - pole b), to first order.
class ClusterStates {
public:
    ClusterStates(const Terms& terms, const ComplexMatrix& step, std::span<const Index> members)
    {
        for (const Index member : members) {
            const Term& term = terms[member];
            const auto row = std::ssize(m_states);
            m_states.push_back({term.pole, term.participation, step.col(member), row, 1});
            if (!term.isReal())
                m_states.push_back({std::conj(term.pole), term.participation.conjugate(),
                                    step.col(member).conjugate(), row, -1});
        }
    }

    [[nodiscard]] Terms afterStep(const Curves& curves) const
    {
        const auto size = std::ssize(m_states);
        Matrix a = Matrix::Zero(size, size);
        ComplexMatrix b(size, curves.inputs);
        for (const State& state : m_states) {
            if (state.sign < 0)
                continue;
            const auto [couplings, input] = rowOf(state, curves.reachOf(state.pole));
            const bool pair = state.pole.imag() != 0;
            const auto add = [&](Index column, Complex value) {
                a(state.row, column) += value.real();
                if (pair)
                    a(state.row + 1, column) += value.imag();
            };
            for (Index index = 0; index < size; ++index) {
                const State& other = m_states[index];
                add(other.row, couplings[index]);
                if (other.pole.imag() != 0)
                    add(other.row + 1, Complex(0, other.sign) * couplings[index]);
            }
            b.row(state.row) = input.real().cast<Complex>();
            if (pair)
                b.row(state.row + 1) = input.imag().cast<Complex>();
        }
        const EigenPairs left = eigenPairsOf(a.transpose());
        Terms terms;
        for (Index index = 0; index < left.values.size(); ++index)
            if (left.values[index].imag() >= 0)
                terms.push_back({left.values[index], b.transpose().lazyProduct(left.vectors.col(index))});
        return terms;
    }

private:
    struct State {
        Complex pole;
        ComplexVector input;
        ComplexVector step;
        Index row;
        double sign; ///< -1 for the conjugate of the state before it
    };

    /// A state's rows of A and B.
    [[nodiscard]] std::pair<ComplexVector, ComplexVector> rowOf(const State& state, double reach) const
    {
        const auto size = std::ssize(m_states);
        const Index inputs = state.input.size();
        const auto across = [&](const ComplexVector& vector) -> ComplexVector {
            return vector - state.input * state.input.dot(vector);
        };
        ComplexVector couplings = ComplexVector::Zero(size);
        ComplexMatrix effects = ComplexMatrix::Zero(inputs, size);
        ComplexVector rest = across(state.step.tail(inputs));
        for (Index index = 0; index < size; ++index) {
            const State& other = m_states[index];
            const Complex gap = state.pole - other.pole;
            if (&other == &state)
                couplings[index] = state.pole + state.step[0];
            if (std::abs(gap) < 1e-7 * reach || std::abs(gap) > 3 * reach)
                continue;
            // With one input, this makes the step linear in the coefficients of the denominator.
            couplings[index] = other.step[0] * other.input.dot(state.input);
            effects.col(index) = across(other.input) * (reach / gap);
            rest -= effects.col(index) * (couplings[index] / reach);
        }
        // What is left goes to A and B so that they change least.
        const ComplexVector change = solveDamped(effects, rest);
        return {couplings + reach * effects.adjoint().lazyProduct(change), state.input + change};
    }

    std::vector<State> m_states;
};

void confine(const Curves& curves, const Rules& rules, bool mayBeUnstable, Term& term)
{
    term.participation.normalize();
    if (const double size = std::abs(term.pole); size > farthestPole)
        term.pole *= farthestPole / size;
    // Above the band nothing shows on which side a pole lies.
    if (!mayBeUnstable || std::abs(term.pole) > 1)
        term.pole.real(std::min(term.pole.real(), stableLimit(curves, term.pole, rules)));
    // A pair is as good as a double pole long before its residue grows past what rounding allows.
    if (!term.isReal())
        term.pole.imag(std::max(term.pole.imag(), 2e-3 * curves.reachOf(term.pole)));
}

} // namespace

Index orderOf(const Terms& terms)
{
    Index order = 0;
    for (const Term& term : terms)
        order += term.order();
    return order;
}

Index broadOrderOf(const Curves& curves, const Terms& terms)
{
    Index order = 0;
    for (const Term& term : terms)
        order += isBroad(curves, term) ? term.order() : 0;
    return order;
}

double overlapOf(const Curves& curves, Complex first, Complex second)
{
    const double a = curves.reachOf(first);
    const double b = curves.reachOf(second);
    return 4 * a * b / std::norm(Complex(a + b, first.imag() - second.imag()));
}

Index termLike(const Curves& curves, const Terms& terms, Complex pole)
{
    const auto overlap = [&](const Term& term) { return overlapOf(curves, pole, term.pole); };
    const auto found = std::ranges::max_element(terms, {}, overlap);
    return found != terms.end() && overlap(*found) > samePeak ? found - terms.begin() : -1;
}

bool shareAPeak(const Curves& curves, const Term& resonance, const Term& other)
{
    if (!isPeak(curves, resonance) || other.isReal())
        return false;
    // Peaks of one width show a dip between them from about 1.5 half widths apart.
    const auto [narrow, wide] =
        std::pair<double, double>(std::minmax(curves.reachOf(resonance.pole), curves.reachOf(other.pole)));
    return std::abs(resonance.pole.imag() - other.pole.imag()) < std::min(1.5 * wide, 3 * narrow) &&
           wide < 10 * narrow && std::norm(resonance.participation.dot(other.participation)) > sameShape;
}

ComplexMatrix basisOf(std::span<const double> omega, const Terms& terms, bool slopes)
{
    const auto lines = std::ssize(omega);
    const auto count = std::ssize(terms);
    ComplexMatrix basis(lines, (slopes ? 4 : 2) * count + 2);
    auto parts = asReal(basis).array();
    basis.col(2 * count).setOnes();
    basis.col(2 * count + 1).setZero();
    // Each line comes twice, for the real and the imaginary part, so that all of this runs in vectors.
    Eigen::ArrayXd s = Eigen::ArrayXd::Zero(2 * lines);
    Eigen::ArrayXd w(2 * lines);
    for (Index line = 0; line < lines; ++line)
        s[2 * line + 1] = w[2 * line] = w[2 * line + 1] = omega[line];
    for (Index index = 0; index < count; ++index) {
        const double decay = -terms[index].pole.real();
        const double turn = terms[index].pole.imag();
        const auto real = decay * decay + (turn - w) * (turn + w);
        auto u = basis.col(2 * index).array();
        auto v = basis.col(2 * index + 1).array();
        // At first v is 2 e f.
        parts.col(2 * index + 1) =
            2 * (real * parts.col(2 * count) - 2 * decay * s) / (real.square() + (2 * decay * w).square());
        u = v * (asComplex(s.data(), lines) + Complex(decay));
        parts.col(2 * index + 1) *= -turn;
        if (!slopes)
            continue;
        basis.col(2 * (count + 1 + index)) = Complex(0.5) * (u + v) * (u - v);
        basis.col(2 * (count + 1 + index) + 1) = u * v;
    }
    return basis;
}

Index unstableAmong(const Terms& terms, const Rules& rules)
{
    return std::ranges::count_if(terms, [&](const Term& term) { return rules.isUnstable(term); });
}

double stableLimit(const Curves& curves, Complex pole, const Rules& rules)
{
    // Far above the band the data cannot tell a damping, and a peak there must not trouble a controller.
    return rules.axis - 1e-5 * curves.reachOf({0, pole.imag()}) -
           0.01 * std::pow(std::max(pole.imag() - 1, 0.0), 2);
}

Terms moved(const Curves& curves, const Terms& terms, const ComplexMatrix& step, const Rules& rules)
{
    const std::vector<Index> cluster = clustersOf(curves, terms, step);
    Terms result;
    for (Index first = 0; first < std::ssize(terms); ++first) {
        const Term& term = terms[first];
        if (term.held)
            result.push_back(term);
        if (term.held || cluster[first] != first)
            continue;
        std::vector<Index> members;
        bool mayBeUnstable = rules.unstable == Rules::Unstable::Any;
        for (Index index = first; index < std::ssize(terms); ++index)
            if (cluster[index] == first) {
                members.push_back(index);
                mayBeUnstable |= rules.unstable == Rules::Unstable::Kept && rules.isUnstable(terms[index]);
            }
        Terms after = ClusterStates(terms, step, members).afterStep(curves);
        if (after.empty())
            return terms;
        for (Term& one : after) {
            // A step that overshoots the axis should not leave a lone peak with no width to steer by.
            if (members.size() == 1 && !mayBeUnstable && curves.holds(term.pole))
                one.pole.real(std::min(one.pole.real(), rules.axis + (term.pole.real() - rules.axis) / 4));
            confine(curves, rules, mayBeUnstable, one);
            result.push_back(std::move(one));
        }
    }
    return result;
}

} // namespace pagefit::modal
