#include "compute/modal/intervals.h"

#include "compute/modal/pole_search.h"

#include <algorithm>
#include <numeric>

namespace pagefit {
namespace {

/// How much the residual along a mode's residue, where the lines tell of that mode, exceeds what independent
/// errors of one level would give. A force that was not measured shakes all outputs alike, so their errors do
/// not average out; and weights that were only guessed may be too great at a peak.
double excessAtMode(const PoleProblem& problem, const PoleSet& set,
                    std::span<const std::vector<Complex>> residuals, std::size_t index, double correlated)
{
    const Curves& data = problem.data();
    const Complex pole = set.poles[index];
    const std::size_t column = orderOf(std::span(set.poles).first(index));
    const auto above =
        static_cast<std::size_t>(std::ranges::lower_bound(data.omega, pole.imag()) - data.omega.begin());
    const auto reach = static_cast<std::size_t>(5 * correlated);
    // A few lines would give too rough a ratio.
    const double width = (data.omega[std::min(above + reach, data.omega.size() - 1)] -
                          data.omega[above - std::min(above, reach)]) /
                         2;
    double along = 0;
    double single = 0;
    double expected = 0;
    for (std::size_t line = 0; line < data.omega.size(); ++line) {
        const double nearness = 1 / (std::norm(Complex(0, data.omega[line]) - pole) + width * width);
        Complex sum = 0;
        for (std::size_t curve = 0; curve < residuals.size(); ++curve) {
            const double weight = problem.weights(curve)[line];
            const double* residue = &set.coefficients[curve][column];
            const Complex direction =
                weight * nearness * Complex(residue[0], pole.imag() == 0 ? 0 : -residue[1]);
            const Complex part = direction * weight * residuals[curve][line];
            sum += part;
            single += std::norm(part);
            expected += std::norm(direction) * set.cost / static_cast<double>(data.values);
        }
        along += std::norm(sum);
    }
    return std::fmax(1, along / single) * (data.hasNoise ? 1 : std::fmax(1, single / expected));
}

} // namespace

PoleErrors poleErrors(const PoleProblem& problem, const PoleSet& set, double shift)
{
    const Curves& data = problem.data();
    const Triangle linear = problem.jacobian(set).damped(1e-24);
    const std::size_t unknowns = linear.size() - 1;
    PoleErrors errors{correlatedLines(problem, set)};
    // Each unknown takes up one independent value, and with it a part of the residual.
    const auto values = static_cast<double>(2 * data.values);
    const auto fitted = static_cast<double>(unknowns + (orderOf(set.poles) + 1) * data.curves.size());
    errors.noise = errors.correlated * set.cost / std::max(values - errors.correlated * fitted, values / 4);

    const auto deviation = [&](std::size_t first, std::initializer_list<double> slopes, double factor) {
        std::vector<double> gradient(unknowns);
        std::ranges::copy(slopes, &gradient[first]);
        const std::vector<double> spread = linear.spread(std::move(gradient));
        return std::sqrt(factor * errors.noise *
                         std::inner_product(spread.begin(), spread.end(), spread.begin(), 0.0));
    };
    const std::vector<std::vector<Complex>> residuals = problem.residuals(set);
    std::size_t first = 0;
    for (std::size_t index = 0; index < set.poles.size(); ++index) {
        const Complex pole = set.poles[index] + shift;
        const double factor = excessAtMode(problem, set, residuals, index, errors.correlated);
        const double size = std::abs(pole);
        const Complex unit = pole / size;
        const bool real = pole.imag() == 0;
        errors.size.push_back(real ? deviation(first, {1}, factor)
                                   : deviation(first, {unit.real(), unit.imag()}, factor));
        errors.damping.push_back(
            real ? 0 : deviation(first, {-unit.imag(), unit.real()}, factor) * unit.imag() / size);
        first += widthOf(pole);
    }
    if (first < unknowns)
        errors.delay = deviation(first, {1}, 1);
    return errors;
}

} // namespace pagefit
