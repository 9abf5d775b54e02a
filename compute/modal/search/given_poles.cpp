#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"
#include "compute/modal/search/search.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

/// Poles that are too close for the data to give each a residue of its own.
std::vector<std::vector<Complex>> twinsAmong(const Curves& curves, std::span<const Complex> poles)
{
    std::vector<std::vector<Complex>> sets;
    for (const Complex pole : poles) {
        const auto set = std::ranges::find_if(sets, [&](const std::vector<Complex>& twins) {
            return std::ssize(twins) < curves.inputs && (twins.front().imag() == 0) == (pole.imag() == 0) &&
                   std::abs(twins.front() - pole) < curves.reachOf(pole) / 3;
        });
        (set == sets.end() ? sets.emplace_back() : *set).push_back(pole);
    }
    return sets;
}

/// Equal poles would give a step no direction in which to part them.
void addApart(const Curves& curves, Terms& terms, Term term)
{
    const double gap = 0.01 * curves.reachOf(term.pole);
    while (std::ranges::any_of(
        terms, [&](const Term& other) { return std::abs(other.pole - term.pole) < gap / 10; }))
        term.pole += term.isReal() ? Complex(-gap) : Complex(0, gap);
    terms.push_back(std::move(term));
}

/// The leading participations of a residue. Entries that were not measured are filled in from `rank` of them.
EigenPairs participationsOf(ComplexMatrix residue, Index rank)
{
    constexpr int fillings = 30;
    const Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> missing = residue.array() == Complex(0);
    for (int filling = 0; filling < fillings && missing.any(); ++filling) {
        const ComplexMatrix leading = leadingPairsOf(residue.lazyProduct(residue.adjoint()), rank).vectors;
        const ComplexMatrix shapes = leading.adjoint().lazyProduct(residue);
        residue = missing.select(leading.lazyProduct(shapes), residue);
    }
    return leadingPairsOf(residue.lazyProduct(residue.adjoint()), residue.rows());
}

struct RankedTerms {
    Terms listed;  ///< one for each pole
    Terms further; ///< for the other shapes that the data show at those poles
};

/// Within the band a lesser part of a residue is more likely the flank of a pole that was left out than a
/// shape. Beyond it, `takesAllBeyond` asks for each part that pays.
RankedTerms rankedTermsAt(const Curves& curves, std::span<const Complex> poles, double delay,
                          bool takesAllBeyond, const Rules& rules)
{
    constexpr double leastShare = 0.1;
    const std::vector<std::vector<Complex>> sets = twinsAmong(curves, poles);
    const Curves flat = flattened(curves);
    Terms common;
    for (const std::vector<Complex>& twins : sets)
        addApart(curves, common, {twins.front(), ComplexVector::Ones(1)});
    TermFit free = fitShapes(flat, common, delay, {}, rules);
    if (excessOf(flat, free) > 0)
        free = fitShapes(flat, common, delay, free.nextTrust(), rules);
    const std::vector<Loss> losses = lossesOf(flat, free);

    RankedTerms terms;
    for (Index index = 0; index < std::ssize(sets); ++index) {
        const std::vector<Complex>& twins = sets[index];
        ComplexMatrix residue(curves.inputs, curves.outputs());
        for (Index entry = 0; entry < residue.size(); ++entry)
            residue(entry) = free.shape(index, entry);
        const EigenPairs pairs = participationsOf(std::move(residue), std::ssize(twins));
        const double least = takesAllBeyond && !curves.holds(twins.front()) ? 0 : std::pow(leastShare, 2);
        for (Index rank = 0; rank < curves.inputs; ++rank) {
            const bool given = rank < std::ssize(twins);
            const Term term{twins[given ? rank : 0], pairs.vectors.col(rank)};
            const double square = pairs.values[rank].real();
            if (given)
                addApart(curves, terms.listed, term);
            else if (square > least * pairs.values[0].real() &&
                     losses[index].cost * square / pairs.values.real().sum() > priceOf(curves, term))
                terms.further.push_back(term);
        }
    }
    return terms;
}

} // namespace

Terms termsAt(const Curves& curves, std::span<const Complex> poles, double delay, const Rules& rules)
{
    RankedTerms terms = rankedTermsAt(curves, poles, delay, true, rules);
    for (const Term& term : terms.further)
        if (orderOf(terms.listed) + term.order() <= rules.maxOrder)
            addApart(curves, terms.listed, term);
    return std::move(terms.listed);
}

TermFit fittedAt(const Curves& curves, std::span<const Complex> poles, double delay, const Rules& rules)
{
    auto [listed, further] = rankedTermsAt(curves, poles, delay, false, rules);
    const auto settled = [&](Terms terms) {
        TermFit fit = fitShapes(curves, std::move(terms), delay, {}, rules);
        // The poles are to stay where they fit, and not leave for a stretch that fits badly.
        for (int pass = 0; pass < 2; ++pass)
            fit = fitShapes(curves, fit.terms, delay, fit.nextTrust(), rules);
        return polished(curves, std::move(fit), rules, searchPatience(curves, 50));
    };
    TermFit fit = settled(listed);
    if (further.empty())
        return fit;
    for (const Term& term : further)
        addApart(curves, listed, term);
    TermFit richer = settled(std::move(listed));
    const bool stayed = std::ranges::all_of(richer.terms, [&](const Term& term) {
        return !curves.holds(term.pole) || std::ranges::any_of(poles, [&](Complex pole) {
            return overlapOf(curves, pole, term.pole) > samePeak;
        });
    });
    return stayed && scoreOf(curves, richer) < scoreOf(curves, fit) ? richer : fit;
}

} // namespace pagefit::modal
