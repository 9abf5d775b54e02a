#include "compute/response/response.h"

#include "compute/base/count_rare.h"
#include "compute/base/errors.h"
#include "compute/base/side_by_side.h"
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

void takeSensitivity(Response& response, const Fit& fit, std::span<const double> gains)
{
    const std::size_t n = fit.shape.columns;
    const std::size_t k = fit.shape.outputs;
    response.injection = fit.options.injection;
    const bool atInputs = response.injection == Injection::Input;
    const std::size_t axes = atInputs ? n : k;
    const std::size_t references = fit.onReferences.size() / fit.shape.pages / (n + k);
    if (!atInputs && references != axes)
        throw InputError(
            fmt::format("At the sensors, each output takes a reference of its own, but there are {} for {}.",
                        references, axes),
            {{"Name those outputs alone", {{"outputs"}}}});
    std::vector<Complex> values(fit.shape.pages * references * axes);
    std::vector<double> errors(values.size());
    std::vector<double> radii(errors.size());
    for (std::size_t page = 0, at = 0; page < fit.shape.pages; ++page) {
        const double factor = confidenceFactor(fit.freedom[page * fit.shape.outputs] -
                                                   static_cast<double>(references - fit.shape.columns),
                                               false);
        for (std::size_t entry = 0; entry < references * axes; ++entry, ++at) {
            const double gain = gains.size() == references ? gains[entry % references] : 1;
            const std::size_t from = (page * (n + k) + (atInputs ? 0 : n)) * references + entry;
            values[at] = fit.onReferences[from] / (response.injection == Injection::SetPoint ? -gain : gain);
            if (!atInputs && entry % (axes + 1) == 0)
                values[at] += 1;
            errors[at] = fit.onReferencesError[from] / std::abs(gain);
            radii[at] = factor * errors[at];
        }
    }
    response.setSensitivity(std::move(values), std::move(errors), std::move(radii));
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
    if (allAre(excited, 1) && allAre(status, PageStatus::Ok))
        return;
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
    const std::vector<Channel>& axes = injection == Injection::Input ? inputs : outputs;
    const std::size_t references = values.size() / (hertz.size() * axes.size());
    Response made = makeResponse(hertz, references, axes.size(), std::move(values));
    made.setBands(std::move(errors), std::move(radii));
    made.outputs = axes;
    for (std::size_t index = 0; index < references; ++index)
        made.inputs[index] = references == axes.size()
                                 ? Channel{"reference of " + axes[index].name, axes[index].unit}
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

Response responseOf(const Batch& batch, const std::shared_ptr<const Fit>& fit, std::span<const double> gains)
{
    Response response{{}, batch.inputs, batch.outputs, {fit->x, fit}};
    sideBySide(
        [&] {
            response.hertz = batch.axis;
            response.setAxis(batch.hasAxis ? batch.axisChannel : pageNumberAxis);
            response.usable.assign(fit->shape.pages, 1);
            response.keepSound(fit->excited, fit->status);
        },
        [&] {
            response.setBands({fit->standardError, fit}, confidenceRadii(*fit));
        },
        fit->x.size());
    response.findings = fit->summary.findings;
    if (const Provenance* method = methodOf(batch)) {
        response.shaping = shapingOf(*method, response.lineSpacing());
        response.freeCut = method->freeCut;
        response.fromRecording = true;
    }
    if (!fit->onReferences.empty())
        takeSensitivity(response, *fit, gains);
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
