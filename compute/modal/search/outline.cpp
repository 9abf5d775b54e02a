#include "compute/modal/search/delay.h"
#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"
#include "compute/modal/search/search.h"
#include "compute/modal/search/sides.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

/// The terms that are plainly resonances, whatever else a model has.
Terms peaksOf(const Curves& curves, const TermFit& fit)
{
    Terms peaks;
    for (Index index = 0; index < std::ssize(fit.terms); ++index)
        if (const Term& term = fit.terms[index];
            isPeak(curves, term) && !isCancelled(curves, fit, index) && !isUndamped(curves, term))
            peaks.push_back(term);
    return peaks;
}

/// A stable model that starts the other way: with the likely delay if `first` did not, and else with none.
TermFit withOtherStart(const Curves& curves, TermFit first, const LikelyDelay& delay, Rules rules)
{
    // Poles that stand for a delay are broad, or cancel each other.
    Terms peaks = peaksOf(curves, first);
    const auto inBand =
        std::ranges::count_if(first.terms, [&](const Term& term) { return curves.holds(term.pole); });
    const Index order = orderOf(first.terms);
    const bool large = order > smallOrder;
    const bool settled = !misfits(curves, first) && (delay.isPlain ? large : inBand == std::ssize(peaks));
    // A model at its limit has no room for poles that stand for a delay. Nor is one worth seeking among many
    // poles.
    const bool unwanted = !delay.isPlain && !rules.fitsDelay &&
                          (order + 1 >= rules.maxOrder || std::ssize(peaks) > smallOrder / 3);
    if (settled || unwanted)
        return first;
    rules.fitsDelay |= !delay.isPlain;
    if (!misfits(curves, first))
        rules.maxOrder = std::min(rules.maxOrder, order + 2);
    TermFit second = searched(curves, std::move(peaks),
                              delay.isPlain ? 0 : std::max(delay.delay, rules.leastDelay), rules);
    return scoreOf(curves, second) < scoreOf(curves, first) ? second : first;
}

/// Poles above the band can do a delay's work, and then keep it from its own value. This starts again without
/// them.
TermFit withWholeDelay(const Curves& curves, TermFit fit, const LikelyDelay& delay, Rules rules)
{
    Terms within = fit.terms;
    std::erase_if(within, [](const Term& term) { return std::abs(term.pole) > 1; });
    rules.fitsDelay |= fit.delay != 0;
    if (!rules.fitsDelay || within.size() == fit.terms.size() || orderOf(within) > smallOrder)
        return fit;
    rules.maxOrder = orderOf(fit.terms);
    TermFit other = searched(curves, std::move(within), std::max(delay.delay, rules.leastDelay), rules);
    return scoreOf(curves, other) < scoreOf(curves, fit) ? other : fit;
}

} // namespace

Curves tolerant(Curves curves)
{
    curves.excused.setZero(curves.blocks(), curves.weight.cols());
    for (Index column = 0; column < curves.weight.cols(); ++column) {
        const Index group = column / curves.inputs;
        Eigen::ArrayXd share = Eigen::ArrayXd::Zero(curves.lines());
        for (Index output = curves.groups[group]; output < curves.groups[group + 1]; ++output)
            share += curves.x.col(output * curves.inputs + column % curves.inputs).array().abs2();
        auto weight = curves.weight.col(column).array();
        share *= (calibrationShare * weight).square() /
                 static_cast<double>(curves.groups[group + 1] - curves.groups[group]);
        weight /= (1 + share).sqrt();
        share /= 1 + share;
        for (Index block = 0; block < curves.blocks(); ++block)
            curves.excused(block, column) =
                share
                    .segment(curves.blockStart(block),
                             curves.blockStart(block + 1) - curves.blockStart(block))
                    .mean();
    }
    return curves;
}

Outline outlineOf(const Curves& curves, const Rules& rules)
{
    const LikelyDelay delay = likelyDelayOf(curves);
    const double start = delay.isPlain ? delay.delay : 0;
    Rules own = rules;
    own.unstable = Rules::Unstable::None;
    Rules first = own;
    first.fitsDelay |= delay.isPlain;
    const auto misses = [&](const TermFit& fit) { return isClearlyWorse(curves, fit, nullptr); };
    // A stable model that misses is only the start for one with poles on either side.
    const TermFit stable = searched(curves, {}, start, first, misses);
    if (fillsAModel(stable.terms))
        return {stable.terms, stable.delay};
    const auto bestStable = [&](const TermFit& fit) -> Outline {
        TermFit best = withWholeDelay(curves, withOtherStart(curves, fit, delay, own), delay, own);
        return {.terms = best.terms, .delay = best.delay, .misses = misses(best)};
    };
    if (!misses(stable) && !isStrained(curves, stable))
        return bestStable(stable);

    // Among many peaks, a delay that does not show plainly is not worth the poles that would stand for it.
    Rules free = first;
    free.unstable = Rules::Unstable::Any;
    free.fitsDelay |=
        orderOf(stable.terms) + 1 < rules.maxOrder && std::ssize(peaksOf(curves, stable)) <= smallOrder / 3;
    TermFit fit = searched(curves, withoutCancelled(curves, stable), stable.delay, free);
    const TermFit rival = stableRivalOf(curves, fit, stable, free);
    if (isClearlyWorse(curves, rival, &fit))
        fit = withoutDoubtfulPoles(curves, std::move(fit), rival, free);
    const auto wholeStable = [&] {
        return misses(stable) ? searched(curves, stable.terms, stable.delay, first) : stable;
    };
    if (unstableAmong(fit.terms, rules) == 0) {
        if (!misses(fit) && scoreOf(curves, fit) < scoreOf(curves, stable))
            return bestStable(fit);
        const TermFit whole = wholeStable();
        return bestStable(scoreOf(curves, fit) < scoreOf(curves, whole) ? fit : whole);
    }
    if (!(scoreOf(curves, fit) < scoreOf(curves, stable)) || !isClearlyWorse(curves, rival, &fit))
        return bestStable(wholeStable());

    const auto isStableInBand = [&](const Term& term) {
        return curves.holds(term.pole) && !rules.isUnstable(term);
    };
    const bool forbidden = rules.unstable == Rules::Unstable::None;
    const TermFit chosen = withWholeDelay(curves, forbidden ? wholeStable() : fit, delay, rules);
    return {chosen.terms, chosen.delay, forbidden, std::ranges::none_of(fit.terms, isStableInBand),
            misses(fit)};
}

} // namespace pagefit::modal
