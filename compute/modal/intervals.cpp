#include "compute/modal/intervals.h"

#include "compute/base/parallel.h"
#include "compute/modal/pole_search.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace pagefit {
namespace {

/// A figure of the model, to first order in the errors of the data.
struct ModelFigure {
    double* error = nullptr;
    double variance = 0; ///< for independent real residuals of unit variance
    /// For each curve, the sum of its problem's columns that says how much each value moves the figure.
    std::vector<std::vector<double>> influence = {};
};

ModelFigure figureOf(double& error, std::vector<double> gradient, Triangle shared,
                     std::span<const Triangle> curves)
{
    const std::size_t unknowns = gradient.size();
    const std::vector<double> spread = shared.spread(std::move(gradient));
    ModelFigure figure{&error, std::inner_product(spread.begin(), spread.end(), spread.begin(), 0.0)};
    for (std::size_t row = 0; row < unknowns; ++row)
        shared(row, unknowns) = spread[row];
    const std::vector<double> move = shared.solve();
    for (const Triangle& curve : curves) {
        const std::size_t own = curve.size() - 1 - unknowns;
        Triangle follows = curve.leading(own);
        for (std::size_t row = 0; row < own; ++row) {
            follows(row, own) = 0;
            for (std::size_t index = 0; index < unknowns; ++index)
                follows(row, own) -= curve(row, own + index) * move[index];
        }
        std::vector<double>& factors = figure.influence.emplace_back(follows.solve());
        factors.insert(factors.end(), move.begin(), move.end());
    }
    return figure;
}

std::array<double, Triangle::blockRows> sumOfColumns(std::span<const double> block,
                                                     std::span<const double> factors)
{
    std::array<double, Triangle::blockRows> sum{};
    for (std::size_t column = 0; column < factors.size(); ++column)
        for (std::size_t row = 0; row < sum.size(); ++row)
            sum[row] += factors[column] * block[column * sum.size() + row];
    return sum;
}

/// Widens each variance where the residuals that move its figure exceed independent ones of one level. A
/// force that was not measured shakes all outputs alike, so their errors do not average out; and weights that
/// were only guessed may be too great at a peak.
void widenByResiduals(const PoleProblem& problem, const PoleSet& set, std::span<ModelFigure> figures)
{
    const Curves& data = problem.data();
    const std::size_t lines = data.omega.size();
    const std::vector<std::vector<Complex>> residuals = problem.residuals(set);
    std::vector<Complex> byLine(figures.size() * lines);
    std::vector<double> singly(figures.size());
    const auto add = [&](std::size_t curve, std::size_t first, std::span<const double> block) {
        for (std::size_t figure = 0; figure < figures.size(); ++figure) {
            const auto influence = sumOfColumns(block, figures[figure].influence[curve]);
            for (std::size_t line = first; line < std::min(first + blockLines, lines); ++line) {
                const Complex part = Complex(influence[line - first], -influence[blockLines + line - first]) *
                                     residuals[curve][line] * problem.weights(curve)[line];
                byLine[figure * lines + line] += part;
                singly[figure] += std::norm(part);
            }
        }
    };
    withThreads(1, [&] { std::ignore = problem.linearised(set, add); });
    for (std::size_t figure = 0; figure < figures.size(); ++figure) {
        double together = 0;
        for (const Complex sum : std::span(byLine).subspan(figure * lines, lines))
            together += std::norm(sum);
        double& variance = figures[figure].variance;
        if (!data.hasNoise)
            variance = std::fmax(variance, singly[figure] * static_cast<double>(data.values) / set.cost);
        variance *= std::fmax(1, together / singly[figure]);
    }
}

} // namespace

PoleErrors poleErrors(const PoleProblem& problem, const PoleSet& set, double shift)
{
    const Curves& data = problem.data();
    const std::vector<Triangle> curves = problem.linearised(set);
    const Triangle shared = problem.jacobian(set).damped(1e-24);
    const std::size_t unknowns = shared.size() - 1;
    PoleErrors errors{.correlated = correlatedLines(problem, set),
                      .size = std::vector<double>(set.poles.size()),
                      .damping = std::vector<double>(set.poles.size())};
    // Each unknown takes up one independent value, and with it a part of the residual.
    const auto values = static_cast<double>(2 * data.values);
    const auto fitted = static_cast<double>(unknowns + (orderOf(set.poles) + 1) * data.curves.size());
    errors.noise = errors.correlated * set.cost / std::max(values - errors.correlated * fitted, values / 4);

    std::vector<ModelFigure> figures;
    std::size_t first = 0;
    const auto add = [&](double& error, std::initializer_list<double> slopes) {
        std::vector<double> gradient(unknowns);
        std::ranges::copy(slopes, &gradient[first]);
        figures.push_back(figureOf(error, std::move(gradient), shared, curves));
    };
    for (std::size_t index = 0; index < set.poles.size(); first += widthOf(set.poles[index++])) {
        const Complex pole = set.poles[index] + shift;
        if (pole.imag() == 0) {
            add(errors.size[index], {1});
            continue;
        }
        const Complex unit = pole / std::abs(pole);
        const double turn = unit.imag() / std::abs(pole);
        add(errors.size[index], {unit.real(), unit.imag()});
        add(errors.damping[index], {-unit.imag() * turn, unit.real() * turn});
    }
    if (problem.rules().fitsDelay)
        add(errors.delay, {1});
    widenByResiduals(problem, set, figures);
    for (const ModelFigure& figure : figures)
        *figure.error = std::sqrt(errors.noise * figure.variance);
    return errors;
}

} // namespace pagefit
