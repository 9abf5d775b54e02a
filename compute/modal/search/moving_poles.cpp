#include "compute/modal/search/moving_poles.h"

#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

/// A sensor that moves a pole by more than this share is too heavy for the test to mean much.
constexpr double greatestMove = 0.02;
/// With fewer outputs, a pole for each is no simpler than several for all.
constexpr Index fewestOutputs = 3;

/// Whether two resonances lie close together, and the fixed channels see them alike.
bool mayBeOneMode(const Curves& curves, const Term& first, const Term& other, const Rules& rules)
{
    return curves.outputs() >= fewestOutputs && first.isSharp() && curves.holds(first.pole) &&
           !rules.isUnstable(first) && std::abs(other.pole.real()) < other.pole.imag() / 5 &&
           std::abs(other.pole.imag() - first.pole.imag()) <
               std::max(greatestMove * first.pole.imag(), curves.reachOf(first.pole)) &&
           std::norm(other.participation.dot(first.participation)) > sameShape;
}

/// Strongest first.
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
        if (end - left.begin() > 1)
            crowds.emplace_back(left.begin(), end);
        left.erase(left.begin(), end);
    }
    return crowds;
}

/// One output's own term for a crowd.
struct OwnTerm {
    Term term;
    Complex shape;
    double worth = 0;
    double loss = 0; ///< of the cost, against the crowd
};

/// `part` holds the output's data around the crowd, less all other terms, and `rest` less the crowd too.
OwnTerm ownTermOf(const Curves& part, const ComplexMatrix& rest, const Terms& crowd, const Rules& rules)
{
    const Eigen::ArrayXd power =
        (part.x.array().abs2() * (part.weight.array() > 0).cast<double>()).rowwise().sum();
    Index peak = 0;
    power.maxCoeff(&peak);
    const Term start{{crowd.front().pole.real(), part.omega[peak]}, crowd.front().participation};
    const TermFit fit = polished(part, fitShapes(part, {start}, 0, {}, rules), rules, {20, 0.1});
    Curves left = part;
    left.x = rest;
    return {fit.terms.front(), fit.shape(0, 0), lossesOf(part, fit).front().cost,
            fit.cost - fitShapes(left, {}, 0, {}, rules).cost};
}

} // namespace

bool mayHaveMovingPoles(const Curves& curves, const Terms& terms, const Rules& rules)
{
    return std::ranges::any_of(terms, [&](const Term& first) {
        return std::ranges::any_of(terms, [&](const Term& other) {
            return &other != &first && mayBeOneMode(curves, first, other, rules);
        });
    });
}

std::vector<MovingPole> alignMovingPoles(Curves& curves, const TermFit& fit, const Rules& rules, Terms& terms)
{
    const std::vector<std::vector<Index>> crowds = crowdsOf(curves, fit, rules);
    std::vector<MovingPole> moving;
    if (crowds.empty())
        return moving;
    const Index inputs = curves.inputs;
    const ComplexMatrix residual = residualOf(curves, fit);
    const Matrix residues = fit.residues(inputs);
    const Rules own{.axis = rules.axis, .tick = rules.tick};
    std::vector<bool> merged(fit.terms.size());
    terms.clear();
    for (const std::vector<Index>& members : crowds) {
        Terms crowd;
        std::vector<Index> rows;
        for (const Index member : members) {
            crowd.push_back(fit.terms[member]);
            rows.insert(rows.end(), {2 * member, 2 * member + 1});
        }
        const Complex centre = crowd.front().pole;
        const double span = greatestMove * centre.imag() + 4 * curves.reachOf(centre);
        const Index first = std::max<Index>(0, curves.lineNear(centre.imag() - span) - 4);
        const Index lines = std::min(curves.lines(), curves.lineNear(centre.imag() + span) + 5) - first;
        const auto omega = std::span(curves.omega).subspan(first, lines);
        ComplexMatrix basis = basisOf(omega, crowd, false);
        ComplexMatrix peaks = residual.middleRows(first, lines);
        addProduct(asReal(peaks), asReal(basis).leftCols(std::ssize(rows)), residues(rows, Eigen::all));

        std::vector<OwnTerm> owns(curves.outputs());
        forEach(curves.outputs(), [&](Index output) {
            const Curves part{{omega.begin(), omega.end()},
                              inputs,
                              peaks.middleCols(output * inputs, inputs),
                              {0, 1},
                              curves.weight.block(first, output * inputs, lines, inputs),
                              curves.sharedLines};
            owns[output] = ownTermOf(part, residual.block(first, output * inputs, lines, inputs), crowd, own);
        });
        // An output near a node cannot tell the pole, and one that tells it well is still only one place.
        const double told = 30 * priceOfUnknown(curves);
        double loss = 0;
        MovingPole pole;
        for (OwnTerm& one : owns) {
            loss += one.loss;
            one.worth = std::abs(one.term.pole - centre) < span && one.worth > 4 * priceOfUnknown(curves)
                            ? one.worth / (one.worth + told)
                            : 0;
            pole.pole += one.worth * one.term.pole;
            pole.outputs += one.worth;
        }
        if (!(loss < static_cast<double>(members.size() - 1) * priceOf(curves, crowd.front()) &&
              pole.outputs > 2))
            continue;
        pole.pole /= pole.outputs;
        for (Index output = 0; output < curves.outputs(); ++output) {
            const OwnTerm& one = owns[output];
            if (one.worth == 0)
                continue;
            pole.scatter +=
                one.worth * std::pow(std::abs(one.term.pole) - std::abs(pole.pole), 2) / (pole.outputs - 1);
            ComplexMatrix both = basisOf(curves.omega, {one.term, {pole.pole, {}}}, false);
            for (Index line = 0; fit.delay != 0 && line < curves.lines(); ++line)
                both.row(line) *= std::polar(1.0, -curves.omega[line] * fit.delay);
            for (Index input = 0; input < inputs; ++input) {
                const Complex residue = one.shape * one.term.participation[input];
                curves.x.col(output * inputs + input) += residue.real() * (both.col(2) - both.col(0)) +
                                                         residue.imag() * (both.col(3) - both.col(1));
            }
        }
        pole.scatter = std::sqrt(pole.scatter);
        moving.push_back(pole);
        terms.push_back({pole.pole, crowd.front().participation});
        for (const Index member : members)
            merged[member] = true;
    }
    for (std::size_t index = 0; index < merged.size(); ++index)
        if (!merged[index])
            terms.push_back(fit.terms[index]);
    return moving;
}

} // namespace pagefit::modal
