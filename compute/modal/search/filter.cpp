#include "compute/modal/search/filter.h"

#include "compute/base/order_statistics.h"
#include "compute/modal/search/price.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

/// Beyond this order, the coefficients of a polynomial no longer hold its roots to a few digits.
constexpr Index greatestFilterOrder = 16;
/// As in the finding of a misfit: twice the noise.
constexpr double greatestLevel = 2;

/// At most half the powers: low, high and band passes; few zeros anywhere; and zeros on the axis.
std::vector<std::vector<Index>> numeratorsOf(Index order)
{
    std::vector<std::vector<Index>> numerators{{1}, {2}, {order / 2}, {order}, {}};
    for (Index power = order % 2; power <= order; power += 2)
        numerators.back().push_back(power);
    numerators.push_back(numerators.back());
    for (Index& power : numerators.back())
        power -= order % 2;
    for (Index zeros = 0; 2 * zeros <= order; ++zeros)
        numerators.push_back(indicesBelow(zeros + 1));
    std::erase_if(numerators, [&](const std::vector<Index>& powers) { return powers.back() > order; });
    std::ranges::sort(numerators);
    numerators.erase(std::unique(numerators.begin(), numerators.end()), numerators.end());
    return numerators;
}

/// A few hundred lines, half of them spread by their logarithm. They tell which ratios come near.
Curves thinned(const Curves& curves)
{
    constexpr std::size_t half = 100;
    std::vector<std::size_t> lines = spreadIndices(curves.lines(), half);
    for (std::size_t index = 0; index <= half; ++index)
        lines.push_back(curves.lineNear(std::pow(curves.omega.front(), shareOf(index, half))));
    std::ranges::sort(lines);
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    Curves few{.x = curves.x(lines, Eigen::all),
               .groups = curves.groups,
               .weight = curves.weight(lines, Eigen::all),
               .tick = curves.tick};
    few.omega.reserve(lines.size());
    for (const std::size_t line : lines)
        few.omega.push_back(curves.omega[line]);
    return few;
}

/// The denominator times s + `corner`, with all powers above it.
Ratio oneOrderHigher(Ratio ratio, double corner)
{
    Vector product = Vector::Zero(ratio.denominator.size() + 1);
    product.head(ratio.denominator.size()) = corner * ratio.denominator;
    product.tail(ratio.denominator.size()) += ratio.denominator;
    ratio.denominator = std::move(product);
    ratio.powers = indicesBelow(ratio.denominator.size());
    return ratio;
}

class RatioSearch {
public:
    RatioSearch(const Curves& curves, const Rules& rules, Index mostUnknowns)
        : m_curves(curves), m_few(thinned(curves)), m_rules(rules), m_mostUnknowns(mostUnknowns)
    {
    }

    /// Each order with all its powers is the start for those with fewer, which cannot fit where it does not.
    void tryOrders(Index highest, bool fitsDelay, double delay)
    {
        Ratio full{Vector::Ones(1), {}, fitsDelay, delay};
        while (full.order() < std::min({highest, m_mostUnknowns - 2, m_few.lines() / 3})) {
            full.delay = delay;
            full =
                polishedRatio(m_few, roughRatio(m_few, oneOrderHigher(full, std::sqrt(m_few.omega.front()))));
            if (!(full.level < greatestLevel))
                continue;
            for (std::vector<Index>& powers : numeratorsOf(full.order()))
                attempt({full.denominator, std::move(powers), fitsDelay, delay});
        }
    }

    /// With its score, best first.
    [[nodiscard]] std::vector<std::pair<double, Ratio>> ranking()
    {
        std::ranges::stable_sort(m_fitting, {}, &std::pair<double, Ratio>::first);
        return m_fitting;
    }
    /// The choice of the powers counts as one.
    [[nodiscard]] Index unknownsOf(const Ratio& ratio) const
    {
        return ratio.sharedUnknowns() + std::ssize(ratio.powers) * m_curves.outputs() + 1;
    }

private:
    void attempt(Ratio ratio)
    {
        if (unknownsOf(ratio) > m_mostUnknowns)
            return;
        ratio = polishedRatio(m_few, roughRatio(m_few, std::move(ratio)));
        if (!(ratio.level < greatestLevel))
            return;
        ratio = polishedRatio(m_curves, std::move(ratio));
        const std::vector<Complex> poles = ratio.poles();
        const auto isSound = [&](Complex pole) {
            return pole.real() < m_rules.axis && std::abs(pole) < farthestPole;
        };
        if (!(ratio.level < greatestLevel) || poles.empty() || !std::ranges::all_of(poles, isSound))
            return;
        const double values = 2 * static_cast<double>(m_curves.x.size()) / m_curves.sharedLines;
        const double score =
            values * ratio.level + static_cast<double>(unknownsOf(ratio)) * priceOfUnknown(m_curves);
        m_fitting.emplace_back(score, std::move(ratio));
    }

    const Curves& m_curves;
    Curves m_few;
    const Rules& m_rules;
    Index m_mostUnknowns;
    std::vector<std::pair<double, Ratio>> m_fitting;
};

/// Each rival counts by its odds under the criterion.
double doubtOf(Complex pole, std::span<const std::pair<double, Ratio>> ranking)
{
    double squares = 0;
    double all = 0;
    for (const auto& [score, ratio] : ranking) {
        const double odds = std::exp((ranking.front().first - score) / 2);
        double nearest = INFINITY;
        for (const Complex other : ratio.poles())
            nearest = std::min(nearest, std::norm(other - pole));
        squares += odds * nearest;
        all += odds;
    }
    return std::sqrt(squares / all);
}

/// Of a fit with a term for each pole and input: whether each residue has that full rank, by more than its
/// noise could give it.
bool isMinimal(const TermFit& fit, Index inputs)
{
    constexpr double leastSingularShare = 0.1;
    for (Index first = 0; first < std::ssize(fit.terms); first += inputs) {
        ComplexMatrix residue(inputs, fit.coefficients.cols());
        for (Index entry = 0; entry < residue.size(); ++entry)
            residue(entry) = fit.shape(first + entry % inputs, entry / inputs);
        const ComplexVector squares = leadingPairsOf(residue.lazyProduct(residue.adjoint()), inputs).values;
        if (squares[inputs - 1].real() < std::pow(leastSingularShare, 2) * squares[0].real())
            return false;
    }
    return true;
}

/// The inputs may share one filter, or each have its own. Poles with a direction each are no filter.
std::optional<TermFit> leastTermsOf(const Curves& curves, const Ratio& ratio, const Rules& rules)
{
    const Index inputs = curves.inputs;
    TermFit apart = asTerms(curves, ratio, Matrix::Identity(inputs, inputs), rules);
    if (inputs == 1)
        return apart;
    const Matrix byEntry = ratio.numerators.rowwise().normalized().transpose();
    const ComplexMatrix byInput = byEntry.reshaped(inputs, byEntry.size() / inputs).cast<Complex>();
    TermFit shared = asTerms(curves, ratio,
                             leadingPairsOf(byInput.lazyProduct(byInput.adjoint()), 1).vectors.real(), rules);
    if (scoreOf(curves, shared) < scoreOf(curves, apart))
        return shared;
    return isMinimal(apart, inputs) ? std::optional(std::move(apart)) : std::nullopt;
}

} // namespace

std::optional<Filter> filterFor(const Curves& curves, const TermFit& rival, const Rules& rules)
{
    // A delay and the zeros that a filter lacks can stand for about so many of its poles.
    constexpr Index hiddenPoles = 6;
    const Index order = orderOf(rival.terms);
    const Index rivalUnknowns =
        order * (curves.inputs + curves.outputs()) + curves.x.cols() + (rival.delay != 0 ? 1 : 0);
    const bool rivalFits = !misfits(curves, rival);
    const Index highest = std::min(
        {rivalFits ? order + hiddenPoles : greatestFilterOrder, greatestFilterOrder, rules.maxOrder});
    const Curves flat = flattened(curves);
    RatioSearch search(flat, rules, rivalFits ? rivalUnknowns + 1 : curves.x.size());
    if (!rules.fitsDelay)
        search.tryOrders(highest, false, 0);
    // The rival's delay has the work of some poles in it, so the true one lies between it and none.
    search.tryOrders(highest, true, 0);
    if (rival.delay != 0)
        search.tryOrders(highest, true, rival.delay);
    std::vector<std::pair<double, Ratio>> ranking = search.ranking();
    std::erase_if(ranking, [&](const auto& entry) { return entry.second.delay < rules.leastDelay; });
    if (ranking.empty())
        return {};

    const Ratio& best = ranking.front().second;
    std::optional<TermFit> terms = leastTermsOf(curves, best, rules);
    if (!terms)
        return {};
    Filter filter{best, std::move(*terms), {}};
    const auto saved = static_cast<double>(rivalUnknowns - search.unknownsOf(best));
    if (!(filter.fit.deviance < rival.deviance + saved * priceOfUnknown(curves)) ||
        orderOf(filter.fit.terms) > rules.maxOrder)
        return {};
    for (const Term& term : filter.fit.terms)
        filter.doubts.push_back(doubtOf(term.pole, ranking));
    return filter;
}

} // namespace pagefit::modal
