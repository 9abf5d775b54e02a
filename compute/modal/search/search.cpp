#include "compute/modal/search/search.h"

#include "compute/modal/model_options.h"
#include "compute/modal/search/growth.h"
#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"

#include <algorithm>
#include <numbers>
#include <optional>

namespace pagefit::modal {
namespace {

TermFit joined(const Curves& curves, const TermFit& fit, Terms terms, const Rules& rules)
{
    terms.insert(terms.begin(), fit.terms.begin(), fit.terms.end());
    return fitShapes(curves, std::move(terms), fit.delay, fit.nextTrust(), rules);
}

/// Whether the usual misfit is over five times the noise.
bool isFarFromData(const Curves& curves, const TermFit& fit)
{
    return excessOf(curves, fit) > 2 * std::log(25.0 / 4) * fit.count.sum() / curves.sharedLines;
}

/// Whether some entry is off by over 2.5 standard errors on the first or the last block of lines, which is
/// about where a misfit is reported.
bool missesAnEnd(const TermFit& fit)
{
    return std::max(fit.level.topRows<1>().maxCoeff(), fit.level.bottomRows<1>().maxCoeff()) > 2.5 * 2.5;
}

/// Noise turns a repeated real pole into a pair as often as it parts it. This turns such pairs back.
std::optional<TermFit> withRealTwins(const Curves& curves, const TermFit& fit, const Rules& rules)
{
    std::optional<TermFit> best;
    for (Index index = 0; index < std::ssize(fit.terms) && curves.inputs > 1; ++index) {
        const Term& pair = fit.terms[index];
        if (pair.isReal() || !curves.holds(pair.pole) || pair.pole.imag() > std::abs(pair.pole.real()) / 10)
            continue;
        const ComplexVector turned =
            pair.participation * std::polar(1.0, -std::arg(pair.participation.array().square().sum()) / 2);
        Terms terms = best ? best->terms : fit.terms;
        terms[index] = {pair.pole.real() * 0.9999, turned.real().normalized().cast<Complex>()};
        terms.push_back({pair.pole.real() * 1.0001, turned.imag().normalized().cast<Complex>()});
        if (TermFit real = fitShapes(curves, std::move(terms), fit.delay, fit.trust, rules);
            real.cost < fit.cost + 2 * priceOfUnknown(curves))
            best = std::move(real);
    }
    return best;
}

} // namespace

bool fillsAModel(const Terms& terms)
{
    return orderOf(terms) + 2 > static_cast<Index>(greatestModelOrder);
}

TermFit searched(const Curves& curves, Terms start, double delay, const Rules& rules,
                 const std::function<bool(const TermFit&)>& isSketch)
{
    const auto tidied = [&](TermFit fit) {
        fit = polished(curves, std::move(fit), rules, searchPatience(curves, 20));
        return (isSketch && isSketch(fit) ? withoutIdleTerms : pruned)(curves, std::move(fit), rules);
    };
    // A round may add a hundred terms, so this ends only a search that crawls.
    constexpr int mostRounds = 60;
    // It may pass the limit for a while, since the first poles that it finds need not be the best.
    Rules growing = rules;
    growing.maxOrder = std::min(rules.maxOrder + 4, curves.lines() * curves.inputs - 2);
    TermFit best = fitShapes(curves, std::move(start), delay, {}, rules);
    if (!best.terms.empty())
        best = withoutIdleTerms(curves, polished(curves, std::move(best), rules, searchPatience(curves, 20)),
                                rules);
    else
        best = fitShapes(curves, {}, delay, best.nextTrust(), rules);
    const double price = priceOf(curves, {-1, {}});
    TermFit fit = best;
    bool bestIsPruned = false;
    for (int round = 0, misses = 0; round < mostRounds; ++round) {
        if (fillsAModel(best.terms))
            return best;
        const bool lacks = misfits(curves, best);
        if (misses > (lacks && orderOf(best.terms) <= smallOrder ? 1 : 0))
            break;
        // A peak that a large model still lacks once it fits shows most of its worth at once.
        const bool settled = !lacks && orderOf(best.terms) > smallOrder;
        const Terms further = furtherTerms(curves, fit, growing, {settled ? 0.6 : 0.25, 0.25, !settled});
        if (further.empty())
            break;
        const double costBefore = fit.cost;
        fit = polished(curves, joined(curves, fit, further, rules), rules, searchPatience(curves, 6));
        TermFit next = withoutIdleTerms(curves, fit, rules);
        const double goal = scoreOf(curves, best) - price;
        const bool inDoubt = !(scoreOf(curves, next) < goal);
        // Many missing modes make a smooth residual too, and the score shows little until most are found.
        if (inDoubt && isFarFromData(curves, next) && next.cost < 0.95 * costBefore) {
            fit = std::move(next);
            continue;
        }
        if (inDoubt)
            next = tidied(std::move(next));
        // After a miss the next round keeps its terms, as some pay only together.
        const double score = scoreOf(curves, next);
        misses = score < goal ? 0 : misses + 1;
        if (score < goal + price) {
            best = std::move(next);
            bestIsPruned = inDoubt;
        }
        if (misses == 0)
            fit = best;
    }
    if (!bestIsPruned)
        best = tidied(std::move(best));
    return best;
}

TermFit finished(const Curves& curves, Terms start, double delay, const Rules& rules, bool mayChange,
                 NormalEquations& normal)
{
    TermFit fit = fitShapes(curves, std::move(start), delay, {}, rules);
    // A step that gains this much moves the shared unknowns by a fifth of their standard errors.
    Patience patience{50, 0.01 + 0.04 * static_cast<double>(curves.inputs * orderOf(fit.terms))};
    // With many inputs a step is dear, and the poles beyond the band have all their shapes from the start.
    // They would go on gaining a little for many steps.
    if (curves.inputs > mostInputsSearched && orderOf(fit.terms) > smallOrder)
        patience.leastMove = 0.25;
    fit = polished(curves, std::move(fit), rules, patience, &normal);
    if (mayChange && curves.inputs > mostInputsSearched)
        if (TermFit fewer = withoutIdleTerms(curves, fit, rules); fewer.terms.size() < fit.terms.size())
            fit = polished(curves, std::move(fewer), rules, patience, &normal);
    while (mayChange) {
        // One more pole beyond the band nearly always pays a little, so it is sought only if something is
        // plainly missing. A peak at an end of the band would take many steps to become such a pole.
        const auto sharpTerms = [&](double ofOther) {
            return furtherTerms(curves, fit, rules, {.ofPeak = 1, .ofOther = ofOther, .sharpOnly = true});
        };
        const Terms further = missesAnEnd(fit) || !sharpTerms(INFINITY).empty() ? sharpTerms(1) : Terms();
        if (further.empty())
            break;
        TermFit next = withoutIdleTerms(
            curves, polished(curves, joined(curves, fit, further, rules), rules, searchPatience(curves, 3)),
            rules);
        if (orderOf(next.terms) <= orderOf(fit.terms) || !(scoreOf(curves, next) < scoreOf(curves, fit)))
            break;
        fit = polished(curves, std::move(next), rules, patience, &normal);
    }
    if (std::optional<TermFit> real = withRealTwins(curves, fit, rules)) {
        fit = std::move(*real);
        normal = normalEquationsOf(curves, fit, rules);
    }
    return fit;
}

Terms withPolesForDelay(const Curves& curves, Terms terms, double delay, Rules rules)
{
    rules.fitsDelay = false;
    // A row of poles, a turn of the delay apart, passes all frequencies alike and turns their phase evenly.
    const double spacing = 2 * std::numbers::pi / std::max(delay, 1.0);
    const double first = std::max(std::floor(curves.omega.front() / spacing - 1), 0.0);
    const auto count = static_cast<Index>(std::ceil(1 / spacing) + 1 - first);
    if (delay > 1 && orderOf(terms) + 2 * count * curves.inputs <= rules.maxOrder)
        for (Index index = 0; index < count; ++index)
            for (Index input = 0; input < curves.inputs; ++input)
                terms.push_back(
                    {rules.axis + spacing * Complex(-0.7 - 0.01 * static_cast<double>(input),
                                                    first + 0.9 * (static_cast<double>(index) + 0.5)),
                     ComplexVector::Unit(curves.inputs, input)});
    rules.maxOrder = std::min(rules.maxOrder, orderOf(terms) + 8 + 4 * curves.inputs);
    return searched(curves, std::move(terms), 0, rules).terms;
}

} // namespace pagefit::modal
