#include "compute/modal/pole_search.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"

#include <numeric>

namespace pagefit {
namespace {

/// For each curve and line, the mean of |residual / standard error|² around it; NaN without a value.
std::vector<std::vector<double>> misfitLevels(const PoleProblem& problem, const PoleSet& set)
{
    const std::vector<std::vector<Complex>> residuals = problem.residuals(set);
    std::vector<std::vector<double>> levels(residuals.size());
    parallelFor(levels.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const Curves::Curve& curve = problem.data().curves[index];
            std::vector<double> squares(curve.x.size(), NAN);
            // No pole is worth having for what lies within rounding.
            for (std::size_t line = 0; line < squares.size(); ++line)
                if (const double weight = curve.weight[line]; weight > 0)
                    squares[line] = std::norm(residuals[index][line] * weight) +
                                    std::norm(1e-9 * weight * curve.x[line]) + 1e-18;
            levels[index] = meanAround(squares, misfitReach);
            for (std::size_t line = 0; line < squares.size(); ++line)
                if (curve.weight[line] == 0)
                    levels[index][line] = NAN;
        }
    });
    return levels;
}

/// BIC with a local level of noise, on the real values that are independent.
double informationCriterion(const PoleProblem& problem, const PoleSet& set, double correlated)
{
    if (!std::isfinite(set.cost))
        return INFINITY;
    double logs = 0;
    for (const std::vector<double>& levels : misfitLevels(problem, set))
        for (const double level : levels)
            logs += std::isnan(level) ? 0 : std::log(level);
    const Curves& data = problem.data();
    const auto unknowns = static_cast<double>(orderOf(set.poles) * (data.curves.size() + 1));
    return 2 * logs / correlated + unknowns * std::log(2 * static_cast<double>(data.values) / correlated);
}

/// A smooth misfit is no noise, and must not make every pole look needless.
double correlatedForScore(const PoleProblem& problem, const PoleSet& set)
{
    return std::min(correlatedLines(problem, set),
                    std::max(1.0, static_cast<double>(problem.data().omega.size()) / 16));
}

PoleSet reweighed(PoleProblem& problem, const PoleSet& set, int steps)
{
    std::vector<std::vector<double>> levels = misfitLevels(problem, set);
    for (std::size_t curve = 0; curve < levels.size(); ++curve) {
        std::vector<double> known = levels[curve];
        std::erase_if(known, [](double level) { return std::isnan(level); });
        // Weights that were only guessed may also be too low.
        const double least = medianOf(std::move(known)) / (problem.data().hasNoise ? 1 : 10);
        for (double& level : levels[curve])
            level = std::max(level, least);
        problem.reweigh(curve, levels[curve]);
    }
    return problem.polish(problem.residues(set.poles, set.delay), steps);
}

PoleSet settled(const PoleProblem& problem, std::vector<Complex> poles, double delay, int moves)
{
    return problem.polish(problem.relocate(std::move(poles), delay, moves), 6);
}

double worstFrequency(const PoleProblem& problem, const PoleSet& set)
{
    const std::vector<std::vector<Complex>> residuals = problem.residuals(set);
    std::vector<double> power(problem.data().omega.size());
    for (std::size_t curve = 0; curve < residuals.size(); ++curve)
        for (std::size_t line = 0; line < power.size(); ++line)
            power[line] += std::norm(residuals[curve][line] * problem.weights(curve)[line]);
    power = meanAround(power, 2);
    return problem.data().omega[std::ranges::max_element(power) - power.begin()];
}

/// Goes on until two more pairs have brought nothing, and returns those too.
PoleSet grown(const PoleProblem& problem, std::size_t maxOrder, double delay,
              const std::function<void(double)>& advance)
{
    const double middle = problem.data().omega[problem.data().omega.size() / 2];
    PoleSet set = settled(problem, {middle * (maxOrder < 2 ? Complex(-1) : Complex(-0.1, 1))}, delay, 4);
    double best = informationCriterion(problem, set, 1);
    for (int misses = 0; misses < 2 && orderOf(set.poles) < maxOrder;) {
        // The work of a step grows with the square of the order.
        advance(std::pow(static_cast<double>(orderOf(set.poles)) / static_cast<double>(maxOrder), 2));
        std::vector<Complex> poles = set.poles;
        poles.push_back(worstFrequency(problem, set) *
                        (orderOf(poles) + 2 > maxOrder ? Complex(-1) : Complex(-0.01, 1)));
        PoleSet larger = settled(problem, std::move(poles), set.delay, 4);
        if (!std::isfinite(larger.cost))
            break;
        set = std::move(larger);
        const double score = informationCriterion(problem, set, 1);
        misses = score < best ? 0 : misses + 1;
        best = std::min(best, score);
    }
    return set;
}

/// The poles without each of those that are missed least, and with a real one for a pair that is no
/// resonance.
std::vector<std::vector<Complex>> smallerSets(const PoleSet& set)
{
    std::vector<std::pair<double, std::size_t>> losses;
    std::size_t column = 0;
    for (const Complex pole : set.poles) {
        double loss = 0;
        for (const Triangle& problem : set.problems) {
            const Triangle moved = problem.withLast(column, widthOf(pole));
            loss += std::pow(moved.columnNorm(moved.size() - 1, moved.size() - 1 - widthOf(pole)), 2);
        }
        losses.emplace_back(loss, losses.size());
        column += widthOf(pole);
    }
    std::ranges::sort(losses);
    std::vector<std::vector<Complex>> sets;
    for (const auto& [loss, index] : std::span(losses).first(std::min<std::size_t>(losses.size(), 2))) {
        sets.push_back(set.poles);
        sets.back().erase(sets.back().begin() + static_cast<std::ptrdiff_t>(index));
    }
    for (const auto& [loss, index] : losses) {
        const Complex pole = set.poles[index];
        const bool beyond = std::abs(pole) > 1;
        if (sets.size() < 4 && pole.imag() != 0 && (beyond || std::abs(pole.real()) > pole.imag() / 2)) {
            sets.push_back(set.poles);
            sets.back()[index] = beyond ? -1 : std::copysign(std::abs(pole), pole.real());
        }
    }
    return sets;
}

PoleSet pruned(PoleProblem& problem, PoleSet set, const std::function<void(double)>& advance)
{
    const auto start = static_cast<double>(orderOf(set.poles));
    for (bool smaller = true; smaller && !set.poles.empty();) {
        advance(1 - std::pow(static_cast<double>(orderOf(set.poles)) / start, 3));
        set = reweighed(problem, set, 3);
        const double correlated = correlatedForScore(problem, set);
        const double score = informationCriterion(problem, set, correlated);
        smaller = false;
        for (const std::vector<Complex>& poles : smallerSets(set)) {
            PoleSet tried = settled(problem, poles, set.delay, 2);
            // A small delay may only be standing in for a pole.
            if (set.delay != 0 && std::abs(set.delay) < 4)
                if (PoleSet other = settled(problem, poles, 0, 2); other.cost < tried.cost)
                    tried = std::move(other);
            if (informationCriterion(problem, tried, correlated) <= score) {
                set = std::move(tried);
                smaller = true;
                break;
            }
        }
    }
    return set;
}

bool isUnstableAboveBand(const PoleProblem& problem, std::span<const Complex> poles)
{
    return std::ranges::any_of(
        poles, [&](Complex pole) { return std::abs(pole) >= 1 && pole.real() > problem.rules().axis; });
}

/// A pole above the band only stands for what lies there. Where the data cannot tell its side, it takes the
/// one that a simulation survives.
PoleSet stableAboveBand(PoleProblem& problem, PoleSet set)
{
    if (!isUnstableAboveBand(problem, set.poles))
        return set;
    const double correlated = correlatedForScore(problem, set);
    const double allowed = informationCriterion(problem, set, correlated) + 6;
    std::vector<Complex> afresh = set.poles;
    std::erase_if(afresh, [](Complex pole) { return std::abs(pole) >= 1; });
    for (double size = 2; orderOf(afresh) < orderOf(set.poles); ++size)
        afresh.push_back(size *
                         (orderOf(afresh) + 1 == orderOf(set.poles) ? Complex(-1) : Complex(-0.01, 1)));
    problem.keepStableBeyond(1);
    for (const std::vector<Complex>& poles : {set.poles, afresh})
        if (PoleSet tried = problem.polish(problem.residues(poles, set.delay), 15);
            informationCriterion(problem, tried, correlated) <= allowed)
            return tried;
    problem.keepStableBeyond(INFINITY);
    return set;
}

} // namespace

PoleSet searchPoles(PoleProblem& problem, std::size_t maxOrder, const std::function<void(double)>& advance)
{
    const double slope = problem.rules().fitsDelay ? usualDelay(problem.data()) : 0;
    const double starts = std::abs(slope) > 1 ? 2 : 1;
    PoleSet set = grown(problem, maxOrder, 0, [&](double done) { advance(0.6 * done / starts); });
    if (starts > 1) {
        PoleSet other = grown(problem, maxOrder, slope, [&](double done) { advance(0.3 + 0.3 * done); });
        if (informationCriterion(problem, other, 1) < informationCriterion(problem, set, 1))
            set = std::move(other);
    }
    set = pruned(problem, std::move(set), [&](double done) { advance(0.6 + 0.4 * done); });
    return reweighed(problem, stableAboveBand(problem, std::move(set)), 30);
}

PoleSet refitPoles(PoleProblem& problem, const std::vector<Complex>& poles)
{
    if (!isUnstableAboveBand(problem, poles))
        problem.keepStableBeyond(std::min(1.0, problem.rules().stableBeyond));
    PoleSet set = problem.residues(poles, 0);
    if (problem.rules().fitsDelay) {
        set = problem.polishDelay(std::move(set));
        if (PoleSet other = problem.polishDelay(problem.residues(poles, usualDelay(problem.data())));
            other.cost < set.cost)
            set = std::move(other);
    }
    // Poles that the user has kept are to stay where they fit, and not leave for a stretch that fits badly.
    for (const int steps : {30, 10, 30})
        set = reweighed(problem, set, steps);
    return set;
}

double correlatedLines(const PoleProblem& problem, const PoleSet& set)
{
    std::vector<std::vector<Complex>> residuals = problem.residuals(set);
    const std::size_t lines = problem.data().omega.size();
    for (std::size_t curve = 0; curve < residuals.size(); ++curve)
        for (std::size_t line = 0; line < lines; ++line)
            residuals[curve][line] *= problem.weights(curve)[line];
    const auto covariance = [&](std::size_t lag) {
        double sum = 0;
        for (const std::vector<Complex>& values : residuals)
            for (std::size_t line = lag; line < lines; ++line)
                sum += values[line].real() * values[line - lag].real() +
                       values[line].imag() * values[line - lag].imag();
        return sum;
    };
    const double variance = covariance(0);
    double sum = 1;
    // Long lags are sampled, so that the time stays in proportion to the lines.
    for (std::size_t lag = 1, step = 1; lag < lines; lag += step, step = 1 + lag / 16) {
        const double correlation = covariance(lag) / variance;
        if (!(correlation >= 0.02))
            break;
        sum += 2 * static_cast<double>(step) * correlation;
    }
    return sum;
}

} // namespace pagefit
