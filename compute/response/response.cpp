#include "compute/response/response.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/fit/small_svd.h"
#include "compute/pages/provenance.h"
#include "compute/response/bands.h"
#include "compute/response/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// For dX⁻¹ = -X⁻¹ dX X⁻¹, with independent errors of the entries.
void spreadThroughInverse(const Complex* inverse, const double* errors, std::size_t size, double* spread)
{
    std::vector<double> half(size * size);
    for (std::size_t column = 0; column < size; ++column)
        for (std::size_t inner = 0; inner < size; ++inner)
            for (std::size_t row = 0; row < size; ++row)
                half[column * size + row] +=
                    std::norm(inverse[inner * size + row] * errors[column * size + inner]);
    for (std::size_t entry = 0; entry < size * size; ++entry) {
        double variance = 0;
        for (std::size_t inner = 0; inner < size; ++inner)
            variance += half[inner * size + entry % size] * std::norm(inverse[entry / size * size + inner]);
        spread[entry] = std::sqrt(variance);
    }
}

/// The standard errors of the inputs' fit on the references.
void findSensitivityErrors(const Batch& batch, const Fit& fit, std::size_t page, std::span<double> errors,
                           std::span<double> radii)
{
    const std::size_t rows = batch.shape.rows;
    const std::size_t axes = batch.references;
    const std::size_t first = page * axes * batch.shape.columns;
    std::vector<Complex> references(rows * axes);
    std::vector<double> residuals(batch.shape.columns);
    for (std::size_t row = 0; row < rows; ++row) {
        if (!fit.usesRow(page, row))
            continue;
        const double root = std::sqrt(fit.weight(page, row));
        for (std::size_t axis = 0; axis < axes; ++axis)
            references[axis * rows + row] = root * batch.z[(page * axes + axis) * rows + row];
        for (std::size_t input = 0; input < residuals.size(); ++input) {
            Complex rest = root * batch.input(page, row, input);
            for (std::size_t axis = 0; axis < axes; ++axis)
                rest -= references[axis * rows + row] * fit.sensitivity[first + input * axes + axis];
            residuals[input] += std::norm(rest);
        }
    }
    const double freedom = static_cast<double>(fit.rowsUsed(page)) - static_cast<double>(axes);
    const SmallSvd svd(std::move(references), axes);
    for (std::size_t axis = 0; axis < axes; ++axis) {
        double spread = 0;
        for (std::size_t index = 0; index < axes; ++index)
            spread += std::norm(svd.right(index)[axis] / svd.value(index));
        for (std::size_t input = 0; input < residuals.size(); ++input) {
            const std::size_t at = first + input * axes + axis;
            errors[at] =
                freedom > 0 ? batch.errorWidening * std::sqrt(spread * residuals[input] / freedom) : NAN;
            radii[at] = errors[at] * confidenceFactor(freedom, false);
        }
    }
}

} // namespace

void Response::requireFrequencies() const
{
    if (axis == pageNumberAxis)
        throw InputError("These pages have no frequencies, so they are no response.",
                         {{"Fit them with the array that holds those", {{"axis"}}}});
    if (!overFrequency())
        refuseAsFrequency(axis.unit);
}

std::vector<std::size_t> Response::usableLines() const
{
    std::vector<std::size_t> lines;
    for (std::size_t line = 0; line < hertz.size(); ++line)
        if (usable[line] != 0 && hertz[line] > 0 && std::isfinite(hertz[line]))
            lines.push_back(line);
    std::ranges::sort(lines, {}, [&](std::size_t line) { return std::pair(hertz[line], line); });
    return lines;
}

double Response::lineSpacing() const
{
    double least = 0;
    for (std::size_t line = 1; line < hertz.size(); ++line)
        if (const double step = std::abs(hertz[line] - hertz[line - 1]); line == 1 || step < least)
            least = step;
    return least;
}

void Response::setAxis(const Channel& given)
{
    axis = given;
    if (const std::optional<double> unit = hertzIn(given.unit); unit && given != pageNumberAxis) {
        axis = {*unit == 1 ? given.name : "frequency", "Hz"};
        for (double& value : hertz)
            value *= *unit;
    }
}

void Response::setBands(Shared<double> errors, Shared<double> radii)
{
    if (std::ranges::none_of(errors, [](double error) { return std::isfinite(error); })) {
        standardError = radius = {};
        return;
    }
    if (errors.size() != x.size() || (!radii.empty() && radii.size() != x.size()))
        throw InputError(
            fmt::format("The standard errors and radii do not suit the {} values of X.", x.size()));
    if (radii.empty()) {
        std::vector<double> scaled(errors.begin(), errors.end());
        for (double& value : scaled)
            value *= std::sqrt(-std::log(0.05));
        radii = std::move(scaled);
    }
    standardError = std::move(errors);
    radius = std::move(radii);
}

void Response::keepSound(std::span<const std::uint8_t> excited, std::span<const PageStatus> status)
{
    for (std::size_t line = 0; line < usable.size(); ++line)
        if ((line < excited.size() && excited[line] == 0) ||
            (line < status.size() && status[line] != PageStatus::Ok))
            usable[line] = 0;
}

void Response::narrow(const FitOptions& options)
{
    for (std::size_t line = 0; line < hertz.size(); ++line)
        if (!options.admits(hertz[line]))
            usable[line] = 0;
    if (const auto wider = sensitivity)
        setSensitivity(wider->x, wider->standardError, wider->radius);
}

void Response::setSensitivity(Shared<Complex> values, Shared<double> errors, Shared<double> radii)
{
    const std::size_t references = values.size() / (hertz.size() * inputs.size());
    Response made = makeResponse(hertz, references, inputs.size(), std::move(values));
    made.setBands(std::move(errors), std::move(radii));
    made.outputs = inputs;
    for (std::size_t index = 0; index < references; ++index)
        made.inputs[index] = references == inputs.size()
                                 ? Channel{"reference of " + inputs[index].name, inputs[index].unit}
                                 : Channel{fmt::format("reference {}", index + 1)};
    made.usable = usable;
    made.axis = axis;
    made.shaping = shaping;
    sensitivity = std::make_shared<const Response>(std::move(made));
}

Shaping shapingOf(const Provenance& method, double lineSpacing)
{
    constexpr double linesSharedByLocalModels = 24;
    constexpr double linesSharedByTaper = 2;
    if (method.rows == Subject::Lines)
        return {method.addedDecay, 0, linesSharedByLocalModels};
    if (method.taper != Provenance::Taper::None && method.addedDecay == 0)
        return {0, lineSpacing, linesSharedByTaper};
    return {method.addedDecay};
}

Response responseOf(const Batch& batch, const std::shared_ptr<const Fit>& fit)
{
    Response response{batch.axis, batch.inputs, batch.outputs, {fit->x, fit}};
    response.setAxis(batch.hasAxis ? batch.axisChannel : pageNumberAxis);
    response.setBands({fit->standardError, fit}, confidenceRadii(*fit));
    response.usable.assign(fit->shape.pages, 1);
    response.keepSound(fit->excited, fit->status);
    response.findings = fit->summary.findings;
    if (const Provenance* method = methodOf(batch)) {
        response.shaping = shapingOf(*method, response.lineSpacing());
        response.freeCut = method->freeCut;
        response.fromRecording = true;
    }
    if (fit->sensitivity.empty())
        return response;
    // A local model's residual is not that of its page.
    std::vector<double> errors(batch.z.empty() ? 0 : fit->sensitivity.size());
    std::vector<double> radii(errors.size());
    parallelFor(errors.empty() ? 0 : fit->shape.pages, 64, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            findSensitivityErrors(batch, *fit, page, errors, radii);
    });
    response.setSensitivity({fit->sensitivity, fit}, std::move(errors), std::move(radii));
    return response;
}

Response makeResponse(std::vector<double> hertz, std::size_t inputs, std::size_t outputs, Shared<Complex> x,
                      Shared<double> standardError)
{
    const std::size_t lines = hertz.size();
    if (x.empty() || x.size() != lines * inputs * outputs)
        throw InputError(fmt::format("X has {} values, but {} frequencies of {}×{} need {}.", x.size(), lines,
                                     inputs, outputs, lines * inputs * outputs));
    Batch labels = describeBatch({0, inputs, outputs, 0});
    Response response{std::move(hertz), std::move(labels.inputs), std::move(labels.outputs), std::move(x)};
    response.setBands(std::move(standardError));
    response.usable.assign(lines, 1);
    return response;
}

Response inverseOf(const Response& response)
{
    const std::size_t size = response.inputs.size();
    if (size != response.outputs.size())
        throw InputError(
            fmt::format("Only a square response has an inverse, and this one is {}×{}. Choose as many "
                        "outputs as inputs.",
                        size, response.outputs.size()));
    Response inverse = response;
    std::swap(inverse.inputs, inverse.outputs);
    inverse.sensitivity.reset();
    std::vector<Complex> x(response.x.size());
    std::vector<double> errors(response.standardError.size());
    std::vector<double> radii(errors.size());
    parallelFor(response.hertz.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            const std::size_t first = response.entry(line, 0, 0);
            const std::span values = response.x.subspan(first, size * size);
            std::ranges::copy(invertSmall({values.begin(), values.end()}, size).values, &x[first]);
            if (std::isnan(x[first].real()))
                inverse.usable[line] = 0;
            if (errors.empty())
                continue;
            spreadThroughInverse(&x[first], &response.standardError[first], size, &errors[first]);
            spreadThroughInverse(&x[first], &response.radius[first], size, &radii[first]);
        }
    });
    inverse.x = std::move(x);
    inverse.setBands(std::move(errors), std::move(radii));
    return inverse;
}

} // namespace pagefit
