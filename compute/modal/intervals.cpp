#include "compute/modal/intervals.h"

#include "compute/base/order_statistics.h"
#include "compute/base/student.h"
#include "compute/modal/search/price.h"

namespace pagefit::modal {
namespace {

struct Correlation {
    double lag = 0;
    Complex sum; ///< of this lag and those up to the next
};

/// Of the weighted residual along the lines, for as long as it is more than chance.
std::vector<Correlation> correlationsOf(const Curves& curves, const TermFit& fit,
                                        const ComplexMatrix& residual)
{
    const std::vector<std::size_t> entries = spreadIndices(residual.cols(), 64);
    const Index lines = curves.lines();
    ComplexMatrix weighted(lines, std::ssize(entries));
    for (Index place = 0; place < weighted.cols(); ++place) {
        const auto entry = static_cast<Index>(entries[place]);
        for (Index block = 0; block < curves.blocks(); ++block)
            for (Index line = curves.blockStart(block), end = curves.blockStart(block + 1); line < end;
                 ++line)
                weighted(line, place) =
                    residual(line, entry) * (curves.weight(line, entry) * std::sqrt(fit.trust(block, entry)));
    }
    const double variance = weighted.squaredNorm();
    const double chance = std::max(0.02, 2 / std::sqrt(static_cast<double>(weighted.size())));
    std::vector<Correlation> correlations;
    // Long lags are sampled, so that the time stays in proportion to the lines.
    for (Index lag = 1, step = 1; lag < lines; lag += step, step = 1 + lag / 16) {
        const Complex correlation =
            (weighted.bottomRows(lines - lag).array() * weighted.topRows(lines - lag).array().conjugate())
                .sum() /
            variance;
        if (!(std::abs(correlation) >= chance))
            break;
        correlations.push_back({static_cast<double>(lag), static_cast<double>(step) * correlation});
    }
    return correlations;
}

/// By what factor they raise the variance of a pole that is so many lines from the axis.
double wideningOf(std::span<const Correlation> correlations, double halfWidth)
{
    double factor = 1;
    for (const auto& [lag, sum] : correlations) {
        // The autocorrelation of that part of a pole's effect which its residue cannot make.
        const Complex z = 1.0 / Complex(1, -lag / (2 * halfWidth));
        factor += 2 * (sum * z * (1.0 - 2.0 * z + 2.0 * z * z)).real();
    }
    return std::max(factor, 1.0);
}

/// Terms x outputs, for residuals of unit variance.
Matrix shapeVariancesOf(const Curves& curves, const TermFit& fit)
{
    Matrix variances(fit.terms.size(), curves.outputs());
    forEachGroup(curves, [&](Index output) {
        const Matrix inverse = fit.factorOf(output, curves.inputs).inverse();
        for (Index term = 0; term < variances.rows(); ++term)
            variances(term, output) = inverse.middleCols(2 * term, 2).squaredNorm();
    });
    return variances;
}

} // namespace

FitErrors errorsOf(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual,
                   NormalEquations normal, const Rules& rules)
{
    const auto count = std::ssize(fit.terms);
    const std::vector<Correlation> correlations = correlationsOf(curves, fit, residual);
    FitErrors errors{.correlatedLines = wideningOf(correlations, INFINITY)};
    // Each unknown takes up one independent value, and with it a part of the residual.
    const double values = 2 * fit.count.sum();
    const auto unknowns =
        static_cast<double>(orderOf(fit.terms) * (curves.inputs + curves.outputs()) + curves.x.cols());
    const double squares = (fit.count.array() * fit.level.array() * fit.trust.array()).sum();
    const double noise = squares / std::max(values - errors.correlatedLines * unknowns, values / 4);

    // A pole that rests against a limit is no better known for that.
    for (Index index = 0; index < count; ++index)
        for (Index at = 2 * index; at < 2 * index + fit.terms[index].order(); ++at)
            if (normal.sizes[at] == 0 && !fit.terms[index].held)
                normal.sizes[at] = std::abs(normal.matrix(at, at));
    const Matrix inverse = Cholesky(normal.matrix, normal.sizes).inverse();
    if (rules.fitsDelay)
        errors.delay = std::sqrt(noise * errors.correlatedLines) * inverse.rightCols(1).norm();
    const Matrix shapeVariances = shapeVariancesOf(curves, fit);
    errors.terms.resize(count);
    forEach(count, [&](Index index) {
        curves.tick();
        const Term& term = fit.terms[index];
        const NoiseNear near = noiseNear(curves, fit, residual, index);
        const double widening = wideningOf(
            correlations, curves.reachOf(term.pole) / curves.spacingAt(curves.lineNear(term.pole.imag())));
        // The noise that moves this term counts in place of the usual one where it exceeds that beyond
        // chance.
        const double ratio = near.along / (2 * squares / values);
        const double independent = near.values / std::max(1.0, errors.correlatedLines / curves.sharedLines);
        double spread = std::sqrt(noise * widening);
        // It is then known from few values, as Student's law allows for.
        if (ratio > 1 + 2 / std::sqrt(independent))
            spread *= std::sqrt(ratio * near.onPeak / near.along) *
                      studentLimit(std::max(independent, 4.0), 0.025) / 1.96;

        const Complex pole = term.pole - rules.axis;
        const Complex unit = pole / std::abs(pole);
        const auto along = [&](Complex direction) {
            return spread *
                   (direction.real() * inverse.col(2 * index) + direction.imag() * inverse.col(2 * index + 1))
                       .norm();
        };
        TermErrors& own = errors.terms[index];
        own = {along(unit), along(Complex(0, 1) * unit * unit.imag() / std::abs(pole)),
               spread * shapeVariances.row(index).cwiseSqrt().transpose(),
               Vector::Constant(curves.inputs, fit.gram->slots() < curves.inputs ? NAN : 0)};
        for (Index slot = 1; slot < fit.gram->slots(); ++slot)
            own.participation[fit.gram->inputOf(index, slot)] =
                spread * inverse.middleCols(2 * (slot * count + index), 2).norm();
    });
    return errors;
}

} // namespace pagefit::modal
