#include "compute/fit/input_noise.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/fit/small_svd.h"
#include "compute/pages/page_block.h"
#include "compute/pages/places.h"

#include <Eigen/Core>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pagefit {
namespace {

/// One page with unit-norm columns, weighted, and without the rows that the fit left out.
struct UnitPage {
    std::size_t rows = 0;
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::vector<Complex> a = {};
    std::vector<Complex> b = {};
};

struct UnitAnswer {
    std::vector<Complex> x;
    std::vector<double> standardError;
    double growth = 0; ///< of rounding errors on their way into X
};

/// (B \ A)⁻¹. It is the fit of B on A with B as instrument, which gives its standard errors.
UnitAnswer inverseFit(const UnitPage& page)
{
    const auto& [rows, size, outputs, a, b] = page;
    const SmallSvd svd(b, size);
    const SmallInverse inverse = invertSmall(svd.solve(a), size);
    UnitAnswer answer{inverse.values, std::vector<double>(size * size, NAN),
                      svd.condition() * (svd.condition() + inverse.condition)};
    if (!(svd.condition() < 1e13))
        answer.x.assign(size * size, NAN);
    std::vector<double> residuals(size);
    for (std::size_t output = 0; output < size; ++output)
        for (std::size_t row = 0; row < rows; ++row) {
            Complex rest = b[output * rows + row];
            for (std::size_t input = 0; input < size; ++input)
                rest -= a[input * rows + row] * answer.x[output * size + input];
            residuals[output] += std::norm(rest);
        }
    for (std::size_t input = 0; input < size && rows > size; ++input) {
        double spread = 0;
        for (std::size_t index = 0; index < size; ++index) {
            Complex along = 0;
            for (std::size_t output = 0; output < size; ++output)
                along += answer.x[output * size + input] * svd.right(index)[output];
            spread += std::norm(along / svd.value(index));
        }
        for (std::size_t output = 0; output < size; ++output)
            answer.standardError[output * size + input] =
                std::sqrt(spread * residuals[output] / static_cast<double>(rows - size));
    }
    return answer;
}

/// [A b] in the singular bases of A: its values on the diagonal, and b in the last column. One row stands for
/// all that A does not explain.
std::vector<Complex> bordered(const SmallSvd& ofA, std::size_t inputs, std::vector<Complex> b)
{
    const std::size_t size = inputs + 1;
    std::vector<Complex> matrix(size * size);
    const auto vectorOf = [](auto& values) {
        return Eigen::VectorXcd::Map(values.data(), std::ssize(values));
    };
    for (std::size_t index = 0; index < inputs; ++index) {
        const std::span left = ofA.left(index);
        const Complex share = vectorOf(left).dot(vectorOf(b)) / ofA.value(index);
        vectorOf(b) -= share / ofA.value(index) * vectorOf(left);
        matrix[index * size + index] = ofA.value(index);
        matrix[inputs * size + index] = share;
    }
    matrix.back() = vectorOf(b).norm();
    return matrix;
}

/// For each output, the least singular vector of [A b].
UnitAnswer totalFit(const UnitPage& page)
{
    const auto& [rows, inputs, outputs, a, b] = page;
    UnitAnswer answer{std::vector<Complex>(inputs * outputs), std::vector<double>(inputs * outputs, NAN)};
    const SmallSvd ofA(a, inputs);
    for (std::size_t output = 0; output < outputs; ++output) {
        const SmallSvd svd(bordered(ofA, inputs, {&b[output * rows], &b[output * rows] + rows}), inputs + 1);
        const std::span<const Complex> least = svd.right(inputs);
        const double growth =
            svd.value(0) / ((svd.value(inputs - 1) - svd.value(inputs)) * std::abs(least[inputs]));
        for (std::size_t index = 0; index < inputs; ++index) {
            const Complex along = growth < 1e14 ? -least[index] / least[inputs] : NAN;
            for (std::size_t input = 0; input < inputs; ++input)
                answer.x[output * inputs + input] += along * ofA.right(index)[input];
        }
        answer.growth = std::max(answer.growth, growth);
    }
    return answer;
}

void reestimatePage(const PageBlock& block, std::size_t inBlock, double widening, Fit& fit)
{
    const std::size_t index = block.first + inBlock;
    std::vector<std::size_t> rows(fit.shape.rows);
    std::iota(rows.begin(), rows.end(), 0);
    std::erase_if(rows, [&](std::size_t row) { return !fit.usesRow(index, row); });
    UnitPage page{rows.size(), fit.shape.columns, fit.shape.outputs};
    page.a.resize(page.rows * page.inputs);
    page.b.resize(page.rows * page.outputs);
    for (std::size_t used = 0; used < page.rows; ++used) {
        const std::size_t row = rows[used];
        const double root = std::sqrt(fit.weight(index, row));
        for (std::size_t input = 0; input < page.inputs; ++input)
            page.a[input * page.rows + used] = root * block.input(inBlock, row, input);
        for (std::size_t output = 0; output < page.outputs; ++output)
            page.b[output * page.rows + used] = root * block.b(inBlock, row, output);
    }
    const std::vector<double> inputNorms = normaliseColumns(page.a, page.inputs);
    const std::vector<double> outputNorms = normaliseColumns(page.b, page.outputs);
    const UnitAnswer answer =
        fit.options.estimator == ResponseEstimator::H2 ? inverseFit(page) : totalFit(page);
    for (std::size_t entry = 0; entry < answer.x.size(); ++entry) {
        const double scale = outputNorms[entry / page.inputs] / inputNorms[entry % page.inputs];
        fit.x[fit.entry(index, 0, 0) + entry] = scale * answer.x[entry];
        fit.standardError[fit.entry(index, 0, 0) + entry] = widening * scale * answer.standardError[entry];
    }
    const double rounding = 0x1p-50 * std::sqrt(static_cast<double>(page.rows * page.inputs)) * answer.growth;
    fit.errorBound[index] = std::max(fit.errorBound[index], std::isnan(rounding) ? INFINITY : rounding);
}

} // namespace

void requireSuitedEstimator(const Batch& batch, ResponseEstimator estimator)
{
    const Remedy plain{"Use H1", {{"estimator", "h1"}}};
    if (estimator != ResponseEstimator::H1 && (batch.makeEstimator || batch.toeplitz))
        throw InputError(
            batch.references > 0
                ? "With a reference, noise on the inputs does not bias X, so there is no H2 or Hv."
                : "H2 and Hv are for rows that are experiments, not for the local method or Toeplitz pages.",
            batch.references > 0 || batch.toeplitz
                ? std::vector{plain}
                : std::vector<Remedy>{plain, {"Use segments", {{"method", "segments"}}}});
    if (estimator == ResponseEstimator::H2 && batch.shape.columns != batch.shape.outputs)
        throw InputError(fmt::format("H2 needs as many outputs as inputs, and there are {} for {}.",
                                     batch.shape.outputs, batch.shape.columns),
                         {{"Use Hv", {{"estimator", "hv"}}}, plain});
}

void allowForInputNoise(const Batch& batch, Fit& fit, const Progress& progress)
{
    if (fit.options.estimator == ResponseEstimator::H1)
        return;
    const char* name = fit.options.estimator == ResponseEstimator::H2 ? "H2" : "Hv";
    const bool banded =
        fit.options.estimator == ResponseEstimator::H2 && fit.options.errors == ErrorSource::Noise;
    forEachBlock(batch, 4096, name, progress, [&](const PageBlock& block) {
        parallelFor(block.shape.pages, 16, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page)
                if (fit.status[block.first + page] == PageStatus::Ok)
                    reestimatePage(block, page, banded ? batch.errorWidening : NAN, fit);
        });
    });

    Evidence undefined;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (fit.status[page] == PageStatus::Ok && fit.excited[page] != 0 &&
            std::any_of(&fit.x[fit.entry(page, 0, 0)], fit.x.data() + fit.entry(page + 1, 0, 0),
                        [](Complex value) { return std::isnan(value.real()); }))
            undefined.pages.push_back(page);
    std::vector<Finding>& findings = fit.summary.findings;
    if (!undefined.pages.empty()) {
        const std::string message =
            fmt::format("{} has no answer on {} ({}): the outputs depend on each other there, or not on the "
                        "inputs. X is NaN on them.",
                        name, counted(undefined.pages.size(), "page"), describePages(batch, undefined.pages));
        findings.push_back({FindingKind::EstimatorUndefined, Severity::Fault,
                            fmt::format("{} is not defined on some pages.", name), message,
                            std::move(undefined), Remedy{"Use H1", {{"estimator", "h1"}}}});
    }
    if (!banded)
        findings.push_back(
            {FindingKind::NoBands, Severity::Note, "There are no error bands.",
             fit.options.estimator == ResponseEstimator::Hv
                 ? "Those of Hv depend on how the noise is shared between inputs and outputs, which the data "
                   "do not tell. H1 and H2 have bands."
                 : "H2 has bands from the noise only, not from the scatter."});
    foldFindings(findings);
}

} // namespace pagefit
