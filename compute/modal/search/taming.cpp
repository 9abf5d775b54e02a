#include "compute/modal/search/taming.h"

#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"

namespace pagefit::modal {
namespace {

/// A block of lines out to where only the constant is left. Their values are 0, and their standard error is
/// the size of the output on the highest tenth of the lines.
Curves linesAbove(const Curves& curves)
{
    const Index count = curves.blockStart(1);
    Curves above{.inputs = curves.inputs,
                 .x = ComplexMatrix::Zero(count, curves.x.cols()),
                 .groups = curves.groups,
                 .weight = Matrix::Zero(count, curves.weight.cols())};
    above.omega.reserve(count);
    for (Index line = 0; line < count; ++line)
        above.omega.push_back(
            2 * std::pow(farthestPole, static_cast<double>(line) / static_cast<double>(count - 1)));
    const auto highest = curves.x.bottomRows(1 + curves.lines() / 10);
    for (Index first = 0; first < highest.cols(); first += curves.inputs)
        if (const double power = highest.middleCols(first, curves.inputs).cwiseAbs2().mean(); power > 0)
            above.weight.middleCols(first, curves.inputs).setConstant(1 / std::sqrt(power));
    return above;
}

/// A pole that starts far out has so long a reach that its first step can carry it into the band. Tame ones
/// lie near three times the highest line, where they are still smooth within the band.
Terms drawnIn(Terms terms)
{
    constexpr double tameSize = 3;
    for (Term& term : terms)
        if (const double excess = std::abs(term.pole) / tameSize; excess > 1 && !term.held)
            term.pole /= std::pow(excess, 0.9); // they stay apart
    return terms;
}

} // namespace

TermFit tamed(const Curves& curves, TermFit fit, const Rules& rules)
{
    const Curves above = linesAbove(curves);
    const auto levelAbove = [&](const TermFit& one) {
        return (residualOf(above, one).cwiseAbs2().array() * above.weight.array().square()).mean();
    };
    if (!(levelAbove(fit) > 1))
        return fit;
    Curves both = curves;
    both.omega.insert(both.omega.end(), above.omega.begin(), above.omega.end());
    both.x.conservativeResize(std::ssize(both.omega), Eigen::NoChange);
    both.x.bottomRows(above.lines()) = above.x;
    both.weight.conservativeResize(both.lines(), Eigen::NoChange);
    both.weight.bottomRows(above.lines()) = above.weight;
    const TermFit bound = polished(both, fitShapes(both, drawnIn(fit.terms), fit.delay, {}, rules), rules,
                                   searchPatience(both, 20));

    TermFit tame = fitShapes(curves, bound.terms, bound.delay, fit.trust, rules);
    tame.coefficients = bound.coefficients;
    measureResidual(curves, rules.fitsDelay, tame);
    const bool asGood = tame.cost < fit.cost + priceOf(curves, {Complex(-1, 1), {}});
    return asGood && levelAbove(tame) < levelAbove(fit) ? std::move(tame) : std::move(fit);
}

} // namespace pagefit::modal
