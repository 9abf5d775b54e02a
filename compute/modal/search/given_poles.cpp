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

} // namespace

TermFit fittedAt(const Curves& curves, std::span<const Complex> poles, double delay, const Rules& rules)
{
    // A lesser part of a residue is more likely the flank of a pole that was left out than a shape.
    constexpr double leastShare = 0.1;
    const std::vector<std::vector<Complex>> sets = twinsAmong(curves, poles);
    const Curves flat = flattened(curves);
    Terms common;
    for (const std::vector<Complex>& twins : sets)
        addApart(curves, common, {twins.front(), ComplexVector::Ones(1)});
    TermFit free = fitShapes(flat, common, delay, {}, rules);
    free = fitShapes(flat, common, delay, free.nextTrust(), rules);
    const std::vector<Loss> losses = lossesOf(flat, free);

    Terms listed;
    Terms further;
    for (Index index = 0; index < std::ssize(sets); ++index) {
        ComplexMatrix residue(curves.inputs, curves.outputs());
        for (Index entry = 0; entry < residue.size(); ++entry)
            residue(entry) = free.shape(index, entry);
        const EigenPairs pairs = leadingPairsOf(residue.lazyProduct(residue.adjoint()), curves.inputs);
        for (Index rank = 0; rank < curves.inputs; ++rank) {
            const bool given = rank < std::ssize(sets[index]);
            const Term term{sets[index][given ? rank : 0], pairs.vectors.col(rank)};
            const double square = pairs.values[rank].real();
            if (given)
                addApart(curves, listed, term);
            else if (square > std::pow(leastShare, 2) * pairs.values[0].real() &&
                     losses[index].cost * square / residue.squaredNorm() > priceOf(curves, term))
                further.push_back(term);
        }
    }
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
            return overlapOf(curves, pole, term.pole) > 0.5;
        });
    });
    return stayed && scoreOf(curves, richer) < scoreOf(curves, fit) ? richer : fit;
}

} // namespace pagefit::modal
