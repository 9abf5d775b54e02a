#include "compute/modal/search/sides.h"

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

/// Whether an unstable term is over this share of some output, and not just a bend in a stable peak.
bool standsOut(const Curves& curves, const TermFit& fit, Index index, double share, const Rules& rules)
{
    const double prominence = prominenceOf(curves, fit, index);
    for (Index other = 0; other < std::ssize(fit.terms); ++other)
        if (!rules.isUnstable(fit.terms[other]) && arePartsOfOne(curves, fit, other, index) &&
            prominenceOf(curves, fit, other) > prominence)
            return false;
    return prominence > share;
}

/// Whether the stable model misses a good part of some output where an unstable term shows.
bool isMissed(const Curves& curves, const ComplexMatrix& stableResidual, const TermFit& fit, Index index)
{
    const Term& term = fit.terms[index];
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
    return (energyOf(own).min(energyOf(stableResidual.middleRows(first, lines))) >
            std::pow(grossShare, 2) * energyOf(curves.x.middleRows(first, lines)))
        .any();
}

std::vector<Index> unstableTermsOf(const TermFit& fit, const Rules& rules)
{
    std::vector<Index> unstable = indicesBelow(std::ssize(fit.terms));
    std::erase_if(unstable, [&](Index index) { return !rules.isUnstable(fit.terms[index]); });
    return unstable;
}

TermFit withMirrored(const Curves& curves, const TermFit& fit, std::span<const Index> indices,
                     const Rules& rules)
{
    Terms terms = fit.terms;
    for (const Index index : indices) {
        Complex& pole = terms[index].pole;
        pole.real(std::min(2 * rules.axis - pole.real(), stableLimit(curves, pole, rules)));
    }
    return polished(curves, fitShapes(curves, std::move(terms), fit.delay, fit.trust, rules), rules,
                    searchPatience(curves, 12));
}

/// In a plant that is unstable anyway, whether a pole is on that side by more than chance. Where more than
/// noise is left chance is no measure, and the side must be worth a whole pole, on lines that may share
/// errors.
bool paysForItsSide(const Curves& curves, const TermFit& fit, const Term& term, const TermFit& mirrored)
{
    const double loss = mirrored.deviance - fit.deviance;
    if (!misfits(curves, fit))
        return loss > 2 * priceOfUnknown(curves);
    return !term.isSharp() &&
           loss * curves.sharedLines / std::max(curves.sharedLines, doubtfulLines) > priceOf(curves, term);
}

} // namespace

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

bool isCancelled(const Curves& curves, const TermFit& fit, Index term)
{
    // Two thirds of it are then taken back, which is more than the flanks of true neighbours do.
    constexpr double mostProminence = 3;
    return !(prominenceOf(curves, fit, term) < mostProminence);
}

Terms withoutCancelled(const Curves& curves, const TermFit& fit)
{
    Terms kept;
    for (Index index = 0; index < std::ssize(fit.terms); ++index)
        if (!isCancelled(curves, fit, index))
            kept.push_back(fit.terms[index]);
    return kept;
}

bool isUndamped(const Curves& curves, const Term& term)
{
    // It then changes even the nearest line by less than a calibration does.
    return -term.pole.real() <= calibrationShare * curves.reachOf(term.pole);
}

bool isStrained(const Curves& curves, const TermFit& stable)
{
    // Among many poles, some always do.
    if (orderOf(stable.terms) > smallOrder)
        return false;
    Index order = 0;
    bool presses = false;
    for (Index index = 0; index < std::ssize(stable.terms); ++index)
        if (const Term& term = stable.terms[index];
            std::abs(term.pole) < 1 && isCancelled(curves, stable, index)) {
            order += term.order();
            presses |= isUndamped(curves, term);
        }
    // So do the two of a rigid body, in each input's direction.
    return presses && order > 2 * curves.inputs;
}

TermFit stableRivalOf(const Curves& curves, const TermFit& fit, const TermFit& stable, Rules rules)
{
    const std::vector<Index> unstable = unstableTermsOf(fit, rules);
    rules.unstable = Rules::Unstable::None;
    // One more pair for each input.
    rules.maxOrder = std::min(rules.maxOrder, orderOf(fit.terms) + 2 * curves.inputs);
    if (unstable.empty() || orderOf(stable.terms) <= rules.maxOrder || misfits(curves, fit) ||
        isClearlyWorse(curves, stable, &fit))
        return stable;
    const TermFit start = withMirrored(curves, fit, unstable, rules);
    return searched(curves, start.terms, start.delay, rules, [](const TermFit&) { return true; });
}

TermFit withoutDoubtfulPoles(const Curves& curves, TermFit fit, const TermFit& stable, Rules rules)
{
    rules.unstable = Rules::Unstable::Kept;
    const ComplexMatrix stableResidual = residualOf(curves, stable);
    const auto mirrored = [&](std::span<const Index> indices) {
        return withMirrored(curves, fit, indices, rules);
    };
    for (Index before = -1; unstableAmong(fit.terms, rules) != before;) {
        before = unstableAmong(fit.terms, rules);
        const std::vector<Index> unstable = unstableTermsOf(fit, rules);
        const auto missed = [&](Index index) {
            return standsOut(curves, fit, index, leastBroadShare, rules) &&
                   isMissed(curves, stableResidual, fit, index);
        };
        if (std::ranges::none_of(unstable, missed))
            return unstable.empty() ? fit : stable;
        // Where the plant is unstable anyway, one pole more on that side needs less evidence.
        const bool anyway = unstable.size() > 1 && isClearlyWorse(curves, mirrored(unstable), &fit);
        const bool sound = anyway && !misfits(curves, fit);
        std::vector<Index> needless = unstable;
        std::erase_if(needless, [&](Index index) {
            // Of two pulls that are much alike, one takes the greater part of both.
            const bool shaded = std::ranges::any_of(unstable, [&](Index other) {
                return other != index &&
                       overlapOf(curves, fit.terms[index].pole, fit.terms[other].pole) > samePeak;
            });
            return sound ? standsOut(curves, fit, index, shaded ? beyondCalibration : leastBroadShare, rules)
                         : missed(index);
        });
        if (!needless.empty()) {
            fit = withoutIdleTerms(curves, mirrored(needless), rules);
            continue;
        }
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

} // namespace pagefit::modal
