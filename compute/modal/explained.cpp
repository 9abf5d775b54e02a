#include "compute/modal/explained.h"

#include "compute/modal/roles.h"
#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

Explained withErrors(const Curves& curves, TermFit fit, NormalEquations normal, const Rules& rules)
{
    ComplexMatrix residual = residualOf(curves, fit);
    FitErrors errors = errorsOf(curves, fit, residual, std::move(normal), rules);
    return {std::move(fit), std::move(residual), std::move(errors), {}};
}

/// For a pole that may lie so far off, in any direction.
void widen(TermErrors& errors, Complex pole, double distance)
{
    errors.size = std::hypot(errors.size, distance);
    errors.damping = std::hypot(errors.damping, distance * pole.imag() / std::norm(pole));
}

/// Broad poles that cancel each other can do the work of one more, which the data then do not show. Their
/// errors grow by how far they move when it joins them.
void allowForUnseenPole(const Curves& curves, Explained& found, const Rules& rules)
{
    const TermFit& fit = found.fit;
    const std::vector<Loss> losses = lossesOf(curves, fit);
    std::vector<Index> leaning = indicesBelow(std::ssize(fit.terms));
    std::erase_if(leaning, [&](Index index) {
        return !isBroad(curves, fit.terms[index]) || losses[index].share > std::pow(leastBroadShare, 2) ||
               prominenceOf(curves, fit, index) < 1;
    });
    if (leaning.empty())
        return;
    const Term& weakest =
        fit.terms[std::ranges::min(leaning, {}, [&](Index index) { return losses[index].share; })];
    Vector moves = Vector::Zero(std::ssize(fit.terms));
    for (const double further : {1.3, 3.0}) {
        Terms terms = fit.terms;
        terms.push_back(
            {rules.axis - further * std::abs(weakest.pole), realLike(weakest, rules).participation});
        const TermFit richer = polished(
            curves, fitShapes(curves, std::move(terms), fit.delay, fit.trust, rules), rules, {50, 0.01});
        if (!(richer.cost < fit.cost + priceOfUnknown(curves)))
            continue;
        for (const Index index : leaning) {
            double nearest = INFINITY;
            for (const Term& other : richer.terms)
                nearest = std::min(nearest, std::abs(other.pole - fit.terms[index].pole));
            moves[index] = std::max(moves[index], nearest);
        }
    }
    for (const Index index : leaning)
        widen(found.errors.terms[index], fit.terms[index].pole - rules.axis, moves[index]);
}

} // namespace

Terms Explained::heldTerms() const
{
    Terms terms = fit.terms;
    for (std::size_t index = 0; index < terms.size(); ++index)
        terms[index].held = roles[index] == Mode::Role::Physical || roles[index] == Mode::Role::OneLine;
    return terms;
}

Explained explained(const Curves& curves, TermFit fit, NormalEquations normal, const Terms& outline,
                    const Rules& rules)
{
    Explained result = withErrors(curves, std::move(fit), std::move(normal), rules);
    if (broadOrderOf(curves, outline) >= leaningOrder && orderOf(result.fit.terms) <= smallOrder)
        allowForUnseenPole(curves, result, rules);
    result.roles = rolesOf(curves, result.fit, result.errors, outline, rules);
    return result;
}

Explained explained(const Curves& curves, const Filter& filter, const Rules& rules)
{
    Explained result = withErrors(curves, filter.fit, normalEquationsOf(curves, filter.fit, rules), rules);
    const Matrix spread = spreadOf(flattened(curves), filter.ratio) *
                          std::sqrt(filter.ratio.level * result.errors.correlatedLines);
    if (filter.ratio.fitsDelay)
        result.errors.delay = spread.bottomRows<1>().norm();
    for (std::size_t index = 0; index < filter.fit.terms.size(); ++index) {
        const Complex pole = filter.fit.terms[index].pole - rules.axis;
        const double size = std::abs(pole);
        // Its real part is along the pole, and its imaginary part across it.
        const ComplexVector moves =
            spread.transpose().cast<Complex>().lazyProduct(slopesOf(filter.ratio, pole + rules.axis)) *
            (size / pole);
        TermErrors& errors = result.errors.terms[index];
        errors.size = moves.real().norm();
        errors.damping = moves.imag().norm() * pole.imag() / (size * size);
        widen(errors, pole, filter.doubts[index]);
        // However uncertain each pole is, the filter has them all, but for one that a zero cancels.
        const bool shows = filter.fit.terms[index].isSharp() ||
                           prominenceOf(curves, filter.fit, static_cast<Index>(index)) > leastBroadShare;
        result.roles.push_back(!curves.holds(pole) ? Mode::Role::BeyondBand
                               : shows             ? Mode::Role::Physical
                                                   : Mode::Role::Ripple);
    }
    return result;
}

Explained explainedAround(const Curves& curves, TermFit fit, const Explained& before, Mode::Role standIn,
                          const Rules& rules)
{
    NormalEquations normal = normalEquationsOf(curves, fit, rules);
    Explained result = withErrors(curves, std::move(fit), std::move(normal), rules);
    for (std::size_t index = 0; index < result.fit.terms.size(); ++index) {
        const Term& term = result.fit.terms[index];
        const auto same = static_cast<std::size_t>(
            std::ranges::find(before.fit.terms, term.pole, &Term::pole) - before.fit.terms.begin());
        if (!term.held || same == before.roles.size()) {
            result.roles.push_back(curves.holds(term.pole - rules.axis) ? standIn : Mode::Role::BeyondBand);
            continue;
        }
        result.roles.push_back(before.roles[same]);
        result.errors.terms[index].size = before.errors.terms[same].size;
        result.errors.terms[index].damping = before.errors.terms[same].damping;
    }
    return result;
}

} // namespace pagefit::modal
