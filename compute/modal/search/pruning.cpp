#include "compute/modal/search/pruning.h"

#include "compute/modal/search/price.h"

#include <algorithm>
#include <optional>

namespace pagefit::modal {
namespace {

/// Only so many terms move when one is deleted, so that a trial costs the same in a model of any size.
constexpr Index neighbourhood = 10;

/// Poles of one shape that are further apart than this share are modes of their own.
constexpr double widestSplit = 0.01;

/// On fewer entries, the shapes of any two modes may be alike.
constexpr Index entriesForShapes = 3;

/// By what each is worth for its price, least first.
std::vector<Index> byWorth(const Curves& curves, const Terms& terms, std::span<const Loss> losses)
{
    std::vector<Index> ranking = indicesBelow(std::ssize(terms));
    std::erase_if(ranking, [&](Index index) { return terms[index].held; });
    std::ranges::stable_sort(ranking, {},
                             [&](Index index) { return losses[index].cost / priceOf(curves, terms[index]); });
    return ranking;
}

bool leavesOnlyNoise(const Curves& curves, const TermFit& fit, Complex pole)
{
    return fit.level.row(curves.blockOf(curves.lineNear(pole.imag()))).mean() < 2;
}

/// Whether two parts of one peak may well be modes of their own.
bool areTwoModes(const Curves& curves, const TermFit& fit, Index a, Index b)
{
    const Complex first = fit.terms[a].pole;
    const Complex second = fit.terms[b].pole;
    const auto [narrow, wide] = std::pair<double, double>(std::minmax(-first.real(), -second.real()));
    return curves.x.cols() < entriesForShapes && wide < 3 * narrow &&
           std::abs(first.imag() - second.imag()) > wide / 2 && leavesOnlyNoise(curves, fit, first);
}

/// The lines on which a pole shows, or all of them if that is not far fewer.
Curves linesAround(const Curves& curves, Complex pole)
{
    // Beyond 20 half widths lies 3% of a peak's energy.
    const double span = 20 * curves.reachOf(pole);
    const Index margin = curves.blockStart(1);
    const Index first = std::max<Index>(0, curves.lineNear(pole.imag() - span) - margin);
    const Index lines = std::min(curves.lines(), curves.lineNear(pole.imag() + span) + margin) - first;
    if (2 * lines > curves.lines())
        return curves;
    Curves part = someLinesOf(curves, first, lines);
    if (curves.excused.size() > 0) {
        part.excused.resize(part.blocks(), curves.excused.cols());
        for (Index block = 0; block < part.blocks(); ++block)
            part.excused.row(block) = curves.excused.row(curves.blockOf(first + part.blockStart(block)));
    }
    return part;
}

/// The fit without a term, or with a real pole for it, if that loses less than `price`.
std::optional<TermFit> cheaperFit(const Curves& curves, const TermFit& fit, const Term& term, Terms others,
                                  double price, const Rules& rules)
{
    const auto attempt = [&](double allowed) -> std::optional<TermFit> {
        Patience patience = searchPatience(curves, 15);
        patience.goal = fit.deviance + allowed;
        TermFit fewer =
            polished(curves, fitShapes(curves, others, fit.delay, fit.trust, rules), rules, patience);
        if (!(fewer.deviance < patience.goal))
            return {};
        return polished(curves, std::move(fewer), rules, searchPatience(curves, 6));
    };
    if (std::optional<TermFit> fewer = attempt(price))
        return fewer;
    // A pair may be doing the work of a real pole, unless it resonates in the band.
    if (term.isReal() || (curves.holds(term.pole) && std::abs(term.pole.real()) < term.pole.imag() / 2))
        return {};
    others.push_back(realLike(term, rules));
    return attempt(price / 2);
}

/// The same, tried first with only a term's neighbours and the lines around it.
std::optional<TermFit> locallyCheaperFit(const Curves& curves, const TermFit& fit, Index index, double price,
                                         const Rules& whole)
{
    Rules rules = whole;
    const Term& term = fit.terms[index];
    std::vector<Index> far = indicesBelow(std::ssize(fit.terms));
    far.erase(far.begin() + index);
    const auto overlap = [&](Index other) { return overlapOf(curves, term.pole, fit.terms[other].pole); };
    std::ranges::stable_sort(far, std::greater(), overlap);
    Curves part = linesAround(curves, term.pole);
    const bool narrowed = part.lines() < curves.lines();
    Terms near;
    while (!far.empty() && std::ssize(near) < neighbourhood && (!narrowed || overlap(far.front()) > 0.03)) {
        near.push_back(fit.terms[far.front()]);
        far.erase(far.begin());
    }
    TermFit rest = partOf(fit, far);
    part.x = residualOf(part, rest);
    rules.fitsDelay = false;
    Terms both = near;
    both.push_back(term);
    TermFit with = fitShapes(part, both, 0, narrowed ? Matrix() : fit.trust, rules);
    if (narrowed)
        with =
            polished(part, fitShapes(part, both, 0, with.nextTrust(), rules), rules, searchPatience(part, 4));
    const std::optional<TermFit> fewer = cheaperFit(part, with, term, std::move(near), price, rules);
    if (!fewer)
        return {};
    rest.terms.insert(rest.terms.end(), fewer->terms.begin(), fewer->terms.end());
    const double goal = fit.deviance + price * static_cast<double>(orderOf(fit.terms) - orderOf(rest.terms)) /
                                           static_cast<double>(term.order());
    Patience patience = searchPatience(curves, 3);
    patience.goal = goal;
    TermFit all = polished(curves, fitShapes(curves, std::move(rest.terms), fit.delay, fit.trust, whole),
                           whole, patience);
    return all.deviance < goal ? std::optional(std::move(all)) : std::nullopt;
}

/// The terms that are in doubt, each with its price, least missed first.
std::vector<std::pair<Term, double>> doubtfulTermsOf(const Curves& curves, const TermFit& fit)
{
    // Neighbours that move make up for about as much again as those that stay. A peak is sure if it is still
    // worth so many times its price.
    constexpr double sureWorth = 3;
    const std::vector<Loss> losses = lossesOf(curves, fit);
    const ComplexMatrix residual = residualOf(curves, fit);
    std::vector<std::pair<Term, double>> doubtful;
    for (const Index index : byWorth(curves, fit.terms, losses)) {
        const Term& term = fit.terms[index];
        if (orderOf(fit.terms) > smallOrder && !curves.holds(term.pole))
            continue;
        const double shared = noiseNear(curves, fit, residual, index).sharedEntries();
        const double price = priceOf(curves, term) +
                             (shared - 1) * 2 * static_cast<double>(term.order()) * priceOfUnknown(curves);
        // The losses know nothing of the participations that could follow.
        const auto isTwin = [&](Index other) {
            return other != index && shareTakenOver(curves, fit, index, other) > sameShape;
        };
        if (!term.isSharp() || std::ranges::any_of(indicesBelow(std::ssize(fit.terms)), isTwin) ||
            losses[index].cost * losses[index].share < sureWorth * price)
            doubtful.emplace_back(term, price);
    }
    return doubtful;
}

/// Where a term is, if it has hardly moved, or else -1.
Index placeOf(const Curves& curves, const Term& term, const Terms& terms)
{
    const auto found = std::ranges::find_if(terms, [&](const Term& other) {
        return !other.held && std::abs(other.pole - term.pole) < 0.1 * curves.reachOf(term.pole) &&
               std::norm(other.participation.dot(term.participation)) > 0.99;
    });
    return found == terms.end() ? -1 : found - terms.begin();
}

} // namespace

Term realLike(const Term& pair, const Rules& rules)
{
    const Complex turn = std::sqrt(pair.participation.conjugate().array().square().sum());
    const Vector participation = (pair.participation * (turn == 0.0 ? 1 : turn)).real().normalized();
    const double size = std::abs(pair.pole - rules.axis);
    return {rules.axis + (rules.isUnstable(pair) ? size : -size), participation.cast<Complex>()};
}

Patience searchPatience(const Curves& curves, int steps)
{
    return {steps, priceOf(curves, {-1, {}}) / 16};
}

TermFit withoutIdleTerms(const Curves& curves, TermFit fit, const Rules& rules)
{
    std::vector<Index> gone;
    Index order = orderOf(fit.terms);
    bool forced = false;
    for (bool more = true; more;) {
        const std::vector<Loss> losses = lossesOf(curves, fit, gone);
        const auto before = std::ssize(gone);
        for (const Index index : byWorth(curves, fit.terms, losses)) {
            const Term& term = fit.terms[index];
            if (std::ranges::count(gone, index) > 0)
                continue;
            // Two neighbours may each be idle only because the other is there.
            const auto leansOn = [&](Index other) {
                return overlapOf(curves, term.pole, fit.terms[other].pole) > 0.05;
            };
            const bool idle = losses[index].cost < priceOf(curves, term) &&
                              std::none_of(gone.begin() + before, gone.end(), leansOn);
            if (idle || (order > rules.maxOrder && std::ssize(gone) == before)) {
                gone.push_back(index);
                order -= term.order();
                forced |= !idle;
            }
        }
        more = std::ssize(gone) > before;
    }
    if (gone.empty())
        return fit;
    Terms kept;
    for (Index index = 0; index < std::ssize(fit.terms); ++index)
        if (std::ranges::count(gone, index) == 0)
            kept.push_back(fit.terms[index]);
    if (forced && kept.empty())
        kept.push_back(realLike(fit.terms[gone.back()], rules));
    fit = fitShapes(curves, std::move(kept), fit.delay, fit.trust, rules);
    return forced ? polished(curves, std::move(fit), rules, searchPatience(curves, 6)) : fit;
}

TermFit withWholePeaks(const Curves& curves, TermFit fit, const Rules& rules)
{
    while (true) {
        const auto heightOf = [&](Index term) {
            return fit.coefficients.middleRows(2 * term, 2).norm() / curves.reachOf(fit.terms[term].pole);
        };
        std::vector<Index> left = indicesBelow(std::ssize(fit.terms));
        std::ranges::stable_sort(left, std::greater(), heightOf);
        Terms kept;
        while (!left.empty()) {
            const Index first = left.front();
            const Complex pole = fit.terms[first].pole;
            // Where even its parts miss a peak, and their shapes say that they are one, they may lie further
            // apart.
            const bool distorted = curves.x.cols() >= entriesForShapes && !leavesOnlyNoise(curves, fit, pole);
            const double split = std::max(widestSplit * pole.imag(), -pole.real() * (distorted ? 1 : 0.5));
            auto end = std::stable_partition(left.begin() + 1, left.end(), [&](Index other) {
                return std::abs(pole.imag() - fit.terms[other].pole.imag()) < split &&
                       arePartsOfOne(curves, fit, first, other);
            });
            if (end - left.begin() == 2 && areTwoModes(curves, fit, first, left[1]))
                --end;
            kept.push_back(fit.terms[first]);
            left.erase(left.begin(), end);
        }
        if (kept.size() == fit.terms.size())
            return fit;
        fit = polished(curves, fitShapes(curves, std::move(kept), fit.delay, fit.trust, rules), rules,
                       searchPatience(curves, 20));
    }
}

TermFit pruned(const Curves& curves, TermFit fit, const Rules& rules)
{
    // A term that was needed is tried again only once it has moved.
    Terms needed;
    for (bool smaller = true; smaller;) {
        smaller = false;
        fit = withoutIdleTerms(curves, std::move(fit), rules);
        const bool local = std::ssize(fit.terms) > 3 * neighbourhood / 2;
        for (const auto& [term, price] : doubtfulTermsOf(curves, fit)) {
            const Index index = placeOf(curves, term, fit.terms);
            if (index < 0 || placeOf(curves, term, needed) >= 0)
                continue;
            Terms others = fit.terms;
            others.erase(others.begin() + index);
            std::optional<TermFit> fewer =
                local ? locallyCheaperFit(curves, fit, index, price, rules)
                      : cheaperFit(curves, fit, fit.terms[index], std::move(others), price, rules);
            smaller |= fewer.has_value();
            if (fewer)
                fit = std::move(*fewer);
            else
                needed.push_back(term);
        }
        if (smaller && local)
            fit = polished(curves, std::move(fit), rules, searchPatience(curves, 3));
    }
    return fit;
}

} // namespace pagefit::modal
