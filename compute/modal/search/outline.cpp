#include "compute/modal/search/delay.h"
#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"
#include "compute/modal/search/search.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

/// Real measurements often miss by this share of the response, for reasons that no pole explains.
constexpr double grossShare = 0.05;
/// A window correlates up to so many lines, and a response from elsewhere does not say so.
constexpr double doubtfulLines = 4;

/// Whether `worse` misses the data grossly, on lines where `better`, if there is one, meets them far better.
bool isClearlyWorse(const Curves& curves, const TermFit& worse, const TermFit* better)
{
    Eigen::ArrayXXd allowed = (std::pow(grossShare / calibrationShare, 2) * curves.excused.array()).max(4);
    Eigen::ArrayXXd fair = Eigen::ArrayXXd::Constant(allowed.rows(), allowed.cols(), 4);
    if (better != nullptr)
        fair = 4 * better->level.array().max(1);
    const Eigen::ArrayXXd level = worse.level;
    const double excess =
        2 * (worse.count.array() * (level > allowed).select((level / fair).max(1).log(), 0)).sum();
    return excess / std::max(curves.sharedLines, doubtfulLines) > 4 * priceOfUnknown(curves);
}

/// The terms that are plainly resonances, whatever else a model has.
Terms peaksOf(const Curves& curves, const TermFit& fit)
{
    Terms peaks;
    for (Index index = 0; index < std::ssize(fit.terms); ++index)
        if (const Term& term = fit.terms[index]; isPeak(curves, term) &&
                                                 prominenceOf(curves, fit, index) < 3 &&
                                                 -term.pole.real() > 0.01 * curves.reachOf(term.pole))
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

/// Whether the stable model misses a good part of some output where an unstable term shows.
bool isMissed(const Curves& curves, const ComplexMatrix& stableResidual, const TermFit& fit, Index index,
              const Rules& rules)
{
    const Term& term = fit.terms[index];
    const double prominence = prominenceOf(curves, fit, index);
    for (Index other = 0; other < std::ssize(fit.terms); ++other)
        if (!rules.isUnstable(fit.terms[other]) && arePartsOfOne(curves, fit, other, index) &&
            prominenceOf(curves, fit, other) > prominence)
            return false;
    const Index first = curves.lineNear(std::abs(term.pole) - curves.reachOf(term.pole));
    const Index lines = curves.lineNear(std::abs(term.pole) + curves.reachOf(term.pole)) - first + 1;
    ComplexMatrix basis = basisOf(std::span(curves.omega).subspan(first, lines), {term}, false);
    ComplexMatrix own = ComplexMatrix::Zero(lines, curves.x.cols());
    addProduct(asReal(own), asReal(basis).leftCols(2), fit.residues(curves.inputs).middleRows(2 * index, 2));
    const auto energyOf = [&](const ComplexMatrix& values) -> Eigen::ArrayXd {
        return values.colwise()
            .squaredNorm()
            .reshaped(curves.inputs, curves.outputs())
            .colwise()
            .sum()
            .transpose();
    };
    return prominence > leastBroadShare &&
           (energyOf(own).min(energyOf(stableResidual.middleRows(first, lines))) >
            std::pow(grossShare, 2) * energyOf(curves.x.middleRows(first, lines)))
               .any();
}

Index unstableAmong(const Terms& terms, const Rules& rules)
{
    return std::ranges::count_if(terms, [&](const Term& term) { return rules.isUnstable(term); });
}

/// Whether the fit with a broad pole mirrored loses more than that pole's price.
bool paysForItsSide(const Curves& curves, const TermFit& fit, const Term& term, const TermFit& mirrored)
{
    const double loss =
        (mirrored.deviance - fit.deviance) * curves.sharedLines / std::max(curves.sharedLines, doubtfulLines);
    return !term.isSharp() && loss > priceOf(curves, term);
}

/// Mirrors each unstable pole that the stable model does not miss, and each without which the fit is about as
/// good.
TermFit withoutDoubtfulPoles(const Curves& curves, TermFit fit, const TermFit& stable, Rules rules)
{
    rules.unstable = Rules::Unstable::Kept;
    const ComplexMatrix stableResidual = residualOf(curves, stable);
    const auto mirrored = [&](std::span<const Index> indices) {
        Terms terms = fit.terms;
        for (const Index index : indices) {
            Complex& pole = terms[index].pole;
            pole.real(std::min(2 * rules.axis - pole.real(), stableLimit(curves, pole, rules)));
        }
        return polished(curves, fitShapes(curves, std::move(terms), fit.delay, fit.trust, rules), rules,
                        searchPatience(curves, 12));
    };
    for (Index before = -1; unstableAmong(fit.terms, rules) != before;) {
        before = unstableAmong(fit.terms, rules);
        std::vector<Index> unstable = indicesBelow(std::ssize(fit.terms));
        std::erase_if(unstable, [&](Index index) { return !rules.isUnstable(fit.terms[index]); });
        std::vector<Index> needless = unstable;
        std::erase_if(needless,
                      [&](Index index) { return isMissed(curves, stableResidual, fit, index, rules); });
        if (needless.size() == unstable.size())
            return unstable.empty() ? fit : stable;
        if (!needless.empty()) {
            fit = withoutIdleTerms(curves, mirrored(needless), rules);
            continue;
        }
        // Where the plant is unstable anyway, one pole more on that side needs less evidence.
        const bool anyway = unstable.size() > 1 && isClearlyWorse(curves, mirrored(unstable), &fit);
        for (const Index& index : unstable)
            if (TermFit other = mirrored({&index, 1});
                !isClearlyWorse(curves, other, &fit) && unstableAmong(other.terms, rules) < before &&
                !(anyway && paysForItsSide(curves, fit, fit.terms[index], other))) {
                fit = withoutIdleTerms(curves, std::move(other), rules);
                break;
            }
    }
    return fit;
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
    const auto bestStable = [&](const TermFit& fit) -> Outline {
        TermFit best = withWholeDelay(curves, withOtherStart(curves, fit, delay, own), delay, own);
        return {.terms = best.terms, .delay = best.delay, .misses = misses(best)};
    };
    if (!misses(stable))
        return bestStable(stable);

    // Among many peaks, a delay that does not show plainly is not worth the poles that would stand for it.
    Rules free = first;
    free.unstable = Rules::Unstable::Any;
    free.fitsDelay |=
        orderOf(stable.terms) + 1 < rules.maxOrder && std::ssize(peaksOf(curves, stable)) <= smallOrder / 3;
    TermFit fit = searched(curves, stable.terms, stable.delay, free);
    if (isClearlyWorse(curves, stable, &fit))
        fit = withoutDoubtfulPoles(curves, std::move(fit), stable, free);
    const auto wholeStable = [&] { return searched(curves, stable.terms, stable.delay, first); };
    if (unstableAmong(fit.terms, rules) == 0) {
        if (!misses(fit))
            return bestStable(fit);
        const TermFit whole = wholeStable();
        return bestStable(scoreOf(curves, fit) < scoreOf(curves, whole) ? fit : whole);
    }
    if (!(scoreOf(curves, fit) < scoreOf(curves, stable)) || !isClearlyWorse(curves, stable, &fit))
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
