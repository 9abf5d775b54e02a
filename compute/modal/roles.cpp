#include "compute/modal/roles.h"

#include "compute/modal/search/price.h"

namespace pagefit::modal {
namespace {

/// Narrower than the lines are apart. A true mode, however sharp, still shows a few lines away.
bool restsOnOneLine(const Curves& curves, const TermFit& fit, Index index)
{
    const Term& term = fit.terms[index];
    const Index line = curves.lineNear(term.pole.imag());
    if (term.isReal() || !term.isSharp() || std::abs(term.pole.real()) > curves.spacingAt(line))
        return false;
    const auto strength = [&](Index at) {
        double sum = 0;
        for (Index entry = 0; entry < curves.x.cols(); ++entry)
            sum += fit.trust(curves.blockOf(at), entry) *
                   std::norm(curves.weight(at, entry) * fit.shape(index, entry / curves.inputs) *
                             term.participation[entry % curves.inputs]);
        return sum / std::norm(Complex(0, curves.omega[at]) - term.pole) /
               static_cast<double>(curves.x.cols());
    };
    return (line < 3 || strength(line - 3) < 1) && (line + 3 >= curves.lines() || strength(line + 3) < 1);
}

/// Where more lines share an error than the price allows for, noise makes peaks that pay it. The errors know
/// better: a lone peak that is worth its price is placed to a third of its half width.
bool isWanderOfNoise(const Curves& curves, const Terms& terms, Index index, const TermErrors& errors)
{
    const Complex pole = terms[index].pole;
    const auto overlaps = [&](const Term& other) { return overlapOf(curves, pole, other.pole) > samePeak; };
    return terms[index].isSharp() && errors.size > curves.reachOf(pole) / 3 &&
           std::ranges::count_if(terms, overlaps) == 1;
}

/// Each term of the outline claims the one that it has become.
std::vector<bool> heirsOf(const Curves& curves, const TermFit& fit, const Terms& outline,
                          std::span<const double> prominence)
{
    std::vector<std::tuple<double, std::size_t, std::size_t>> claims;
    for (std::size_t from = 0; from < outline.size(); ++from)
        for (std::size_t to = 0; to < fit.terms.size(); ++to)
            if (const double overlap = overlapOf(curves, outline[from].pole, fit.terms[to].pole);
                overlap > samePeak)
                claims.emplace_back(-overlap * std::min(prominence[to], 0.5), from, to);
    std::ranges::sort(claims);
    std::vector<Index> left;
    for (const Term& term : outline)
        left.push_back(term.order());
    std::vector<bool> heirs(fit.terms.size());
    for (const auto& [merit, from, to] : claims)
        if (left[from] > 0 && !heirs[to]) {
            left[from] -= fit.terms[to].order();
            heirs[to] = true;
        }
    return heirs;
}

} // namespace

std::vector<Mode::Role> rolesOf(const Curves& curves, const TermFit& fit, const FitErrors& errors,
                                const Terms& outline, const Rules& rules)
{
    using enum Mode::Role;
    const auto count = std::ssize(fit.terms);
    std::vector<double> prominence(count);
    forEach(count, [&](Index index) {
        prominence[index] = curves.holds(fit.terms[index].pole) ? prominenceOf(curves, fit, index) : 1;
    });
    const std::vector<bool> heirs = heirsOf(curves, fit, outline, prominence);
    // Under a structure's peaks lie the flanks of all its other modes, and broad poles that lean on each
    // other fit those. But a mass that is pulled off centre has two poles that lean on each other by nature.
    const bool isStructure =
        unstableAmong(outline, rules) == 0 &&
        std::ranges::count_if(outline, [&](const Term& term) { return isPeak(curves, term); }) > 2;
    const std::vector<Loss> losses =
        isStructure && broadOrderOf(curves, fit.terms) > 0 ? lossesOf(curves, fit) : std::vector<Loss>(count);
    const bool fits = !misfits(curves, fit);
    const auto roleOf = [&](Index index) {
        const Term& term = fit.terms[index];
        const Complex pole = term.pole - rules.axis;
        if (rules.isUnstable(term))
            return Physical;
        // Before the second line a pair has no rising flank, and may as well be a rigid body's.
        if (!curves.holds(pole) || (!term.isReal() && std::abs(pole) < curves.omega[1]))
            return BeyondBand;
        if (restsOnOneLine(curves, fit, index))
            return OneLine;
        if (isWanderOfNoise(curves, fit.terms, index, errors.terms[index]))
            return Ripple;
        // Many sets of broad poles make the same gentle curve. One of the system's is a good part of it, and
        // definite. A weak one still counts if it resonates, by more than a calibration could.
        const double reach = 1.96 * errors.terms[index].size / std::abs(pole);
        const bool certain = fits && reach < 2 * calibrationShare;
        const bool resonates = -pole.real() < std::abs(pole) / 4 && prominence[index] > beyondCalibration;
        const bool definite = prominence[index] > leastBroadShare && reach < 0.25 &&
                              losses[index].share > std::pow(leastBroadShare, 2);
        if (heirs[index])
            return term.isSharp() || definite || (certain && resonates) ? Physical : Ripple;
        // Only all entries, or the exact weights, may show a weak mode. It is a peak of its own.
        // Or it is one of two broad modes that overlap almost wholly, and the data leave no doubt of it.
        double own = 1;
        for (Index other = 0; other < count; ++other)
            if (heirs[other]) {
                if (arePartsOfOne(curves, fit, other, index))
                    return Ripple;
                own = std::min(own, 1 - shareTakenOver(curves, fit, index, other));
            }
        const bool shows = term.isSharp()
                               ? own * std::pow(prominence[index], 2) > std::pow(beyondCalibration, 2)
                               : certain && definite && prominence[index] > 2 * leastBroadShare;
        return shows ? Physical : Ripple;
    };
    std::vector<Mode::Role> roles;
    for (Index index = 0; index < count; ++index)
        roles.push_back(roleOf(index));
    return roles;
}

} // namespace pagefit::modal
