#include "compute/modal/search/moving_poles.h"

#include "compute/modal/search/price.h"

#include <algorithm>
#include <array>

namespace pagefit::modal {
namespace {

/// A sensor that moves a pole by more than this share is too heavy for the test to mean much.
constexpr double greatestMove = 0.02;
/// With fewer outputs, a pole for each is no simpler than several for all.
constexpr Index fewestOutputs = 3;

/// The flank of a mode just above the band moves with its pole too.
bool showsAsPeak(const Curves& curves, const Term& term, const Rules& rules)
{
    return term.isSharp() && !rules.isUnstable(term) &&
           (curves.holds(term.pole) || curves.holds(term.pole / (1 + greatestMove)));
}

/// Whether two resonances lie close together, and the fixed channels see them alike.
bool mayBeOneMode(const Curves& curves, const Term& first, const Term& other, const Rules& rules)
{
    return curves.outputs() >= fewestOutputs && showsAsPeak(curves, first, rules) &&
           std::abs(other.pole.real()) < other.pole.imag() / 5 &&
           std::abs(other.pole.imag() - first.pole.imag()) <
               std::max(greatestMove * first.pole.imag(), curves.reachOf(first.pole)) &&
           std::norm(other.participation.dot(first.participation)) > sameShape;
}

/// Of one term or more, strongest first. Those beyond the band come last.
std::vector<std::vector<Index>> crowdsOf(const Curves& curves, const TermFit& fit, const Rules& rules)
{
    std::vector<Index> left = indicesBelow(std::ssize(fit.terms));
    std::ranges::stable_sort(left, std::greater(), [&](Index index) {
        return fit.coefficients.middleRows(2 * index, 2).norm() / curves.reachOf(fit.terms[index].pole);
    });
    std::vector<std::vector<Index>> crowds;
    while (!left.empty()) {
        const Term& first = fit.terms[left.front()];
        const auto end = std::stable_partition(left.begin() + 1, left.end(), [&](Index index) {
            return mayBeOneMode(curves, first, fit.terms[index], rules);
        });
        if (showsAsPeak(curves, first, rules))
            crowds.emplace_back(left.begin(), end);
        left.erase(left.begin(), end);
    }
    std::ranges::stable_sort(crowds, std::greater(), [&](const std::vector<Index>& members) {
        return curves.holds(fit.terms[members.front()].pole);
    });
    return crowds;
}

/// One output's own term for a crowd.
struct OwnTerm {
    MovingPole::Peak peak;
    double worth = 0;
    double loss = 0; ///< of the cost, against the crowd
};

/// `part` holds an output's residual on the lines around a crowd, and `peaks` what the crowd took from it.
OwnTerm ownTermOf(Curves part, const ComplexMatrix& peaks, Term start, const Rules& rules)
{
    const double crowdCost = fitShapes(part, {}, 0, {}, rules).cost;
    part.x += peaks;
    const TermFit fit = polished(part, fitShapes(part, {std::move(start)}, 0, {}, rules), rules, {20, 0.1});
    const Term& term = fit.terms.front();
    return {{0, term.pole, fit.shape(0, 0) * term.participation},
            lossesOf(part, fit).front().cost,
            fit.cost - crowdCost};
}

/// The frequencies among which the outputs have a mode: those of its crowd, and those found before.
std::pair<double, double> rangeOf(const Curves& curves, const Terms& crowd, const MovingPole* earlier)
{
    const Complex centre = crowd.front().pole;
    double spread = earlier != nullptr ? 5 * earlier->scatter : 0;
    for (const Term& term : crowd)
        spread = std::max(spread, 2 * std::abs(term.pole.imag() - centre.imag()));
    spread = std::min(spread, greatestMove * centre.imag()) + 2 * curves.reachOf(centre);
    return {centre.imag() - spread, centre.imag() + spread};
}

/// The pole of a crowd with each output's own, if those lose less than `allowed` against it. `earlier` is
/// what was moved of it before, or null.
std::optional<MovingPole> movingPoleOf(const Curves& curves, const TermFit& fit,
                                       const ComplexMatrix& residual, std::span<const Index> members,
                                       const MovingPole* earlier, double allowed, const Rules& rules)
{
    const Index inputs = curves.inputs;
    const TermFit crowd = partOf(fit, members);
    const Complex centre = crowd.terms.front().pole;
    const std::pair<double, double> range = rangeOf(curves, crowd.terms, earlier);
    const double margin = 3 * curves.reachOf(centre);
    const Index first = std::max<Index>(0, curves.lineNear(range.first - margin) - 4);
    const Index lines = std::min(curves.lines(), curves.lineNear(range.second + margin) + 5) - first;
    Curves near = someLinesOf(curves, first, lines);
    near.x.setZero();
    ComplexMatrix peaks = -residualOf(near, crowd);
    near.x = residual.middleRows(first, lines);
    if (earlier != nullptr) {
        MovingPole undelayed = *earlier;
        undelayed.delay -= fit.delay;
        for (const MovingPole::Peak& peak : undelayed.peaks)
            peaks.middleCols(peak.output * inputs, inputs) += undelayed.departureOf(peak, near.omega);
    }
    std::vector<OwnTerm> owns(curves.outputs());
    forEach(curves.outputs(), [&](Index output) {
        const auto own = peaks.middleCols(output * inputs, inputs);
        Index top = 0;
        own.rowwise().squaredNorm().maxCoeff(&top);
        owns[output] = ownTermOf(someOutputsOf(near, std::array{static_cast<std::size_t>(output)}), own,
                                 {{centre.real(), top + 1 < lines ? near.omega[top] : centre.imag()},
                                  crowd.terms.front().participation},
                                 {.axis = rules.axis});
        owns[output].peak.output = output;
    });

    // An output near a node cannot tell the pole, and one that tells it well is still only one place.
    const double least = 4 * priceOfUnknown(curves);
    const double told = 30 * priceOfUnknown(curves);
    double loss = 0;
    MovingPole pole{.delay = fit.delay};
    for (OwnTerm& one : owns) {
        loss += one.loss;
        const Complex own = one.peak.pole;
        const bool isTheMode = range.first < own.imag() && own.imag() < range.second && -own.real() < margin;
        one.worth = isTheMode && one.worth > least ? one.worth / (one.worth + told) : 0;
        pole.pole += one.worth * one.peak.pole;
        pole.outputs += one.worth;
    }
    if (!(loss < allowed && pole.outputs > 2))
        return {};
    pole.pole /= pole.outputs;
    for (OwnTerm& one : owns)
        if (one.worth > 0) {
            // Its real part is the change of the size, and its imaginary part that of the damping.
            const Complex change = one.peak.pole / pole.pole - 1.0;
            pole.scatter += one.worth * std::pow(change.real() * std::abs(pole.pole), 2);
            pole.dampingScatter += one.worth * std::pow(change.imag(), 2);
            pole.peaks.push_back(std::move(one.peak));
        }
    pole.scatter = std::sqrt(pole.scatter / (pole.outputs - 1));
    pole.dampingScatter = std::sqrt(pole.dampingScatter / (pole.outputs - 1));
    return pole;
}

void addDepartures(Curves& curves, const MovingPole& pole, double sign)
{
    forEach(std::ssize(pole.peaks), [&](Index index) {
        const MovingPole::Peak& peak = pole.peaks[index];
        curves.x.middleCols(peak.output * curves.inputs, curves.inputs) +=
            sign * pole.departureOf(peak, curves.omega);
    });
}

} // namespace

ComplexMatrix MovingPole::departureOf(const Peak& peak, std::span<const double> omega) const
{
    ComplexMatrix both = basisOf(omega, {{peak.pole, {}}, {pole, {}}}, false);
    for (Index line = 0; delay != 0 && line < both.rows(); ++line)
        both.row(line) *= std::polar(1.0, -omega[line] * delay);
    ComplexMatrix departure(both.rows(), peak.residues.size());
    for (Index input = 0; input < departure.cols(); ++input)
        departure.col(input) = peak.residues[input].real() * (both.col(0) - both.col(2)) +
                               peak.residues[input].imag() * (both.col(1) - both.col(3));
    return departure;
}

bool mayHaveMovingPoles(const Curves& curves, const Terms& terms, const Rules& rules)
{
    return std::ranges::any_of(terms, [&](const Term& first) {
        return curves.holds(first.pole) && std::ranges::any_of(terms, [&](const Term& other) {
                   return &other != &first && mayBeOneMode(curves, first, other, rules);
               });
    });
}

std::optional<Terms> alignMovingPoles(Curves& curves, const TermFit& fit, const Rules& rules,
                                      std::vector<MovingPole>& moving)
{
    const ComplexMatrix residual = residualOf(curves, fit);
    std::vector<Index> termOfMoving;
    termOfMoving.reserve(moving.size());
    for (const MovingPole& pole : moving)
        termOfMoving.push_back(termLike(curves, fit.terms, pole.pole));
    Terms terms;
    std::vector<bool> merged(fit.terms.size());
    for (const std::vector<Index>& members : crowdsOf(curves, fit, rules)) {
        const Term& strongest = fit.terms[members.front()];
        // A flank cannot tell one pole that moves from two that stay, so it follows the peaks.
        if ((members.size() == 1 && termOfMoving.empty()) ||
            (!curves.holds(strongest.pole) && moving.empty()))
            continue;
        const auto known = std::ranges::find_first_of(termOfMoving, members);
        MovingPole* earlier = known == termOfMoving.end() ? nullptr : &moving[known - termOfMoving.begin()];
        // The poles of the outputs are worth the terms that they spare. For a lone term they have to pay.
        const Index spared = std::ssize(members) - (earlier != nullptr ? 0 : 1);
        // Each output has a participation of its own too, and chance gains 1 from each such unknown.
        const auto byChance = static_cast<double>(2 * (curves.inputs - 1) * curves.outputs());
        const double price = priceOf(curves, strongest);
        const double allowed = spared > 0 ? static_cast<double>(spared) * price - byChance
                                          : -static_cast<double>(curves.inputs) * price;
        std::optional<MovingPole> pole =
            movingPoleOf(curves, fit, residual, members, earlier, allowed, rules);
        if (!pole)
            continue;
        if (earlier != nullptr)
            addDepartures(curves, *earlier, 1);
        addDepartures(curves, *pole, -1);
        terms.push_back({pole->pole, strongest.participation});
        (earlier != nullptr ? *earlier : moving.emplace_back()) = std::move(*pole);
        for (const Index member : members)
            merged[member] = true;
    }
    if (terms.empty())
        return {};
    for (std::size_t index = 0; index < merged.size(); ++index)
        if (!merged[index])
            terms.push_back(fit.terms[index]);
    return terms;
}

} // namespace pagefit::modal
