#include "compute/modal/measured.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/modal/noise.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit::modal {
namespace {

/// One pair of poles and a constant leave over half of so many lines to judge them.
constexpr std::size_t fewestLines = 6;

std::vector<std::size_t> linesOf(const Response& response, std::optional<Band> band)
{
    if (response.entries() > greatestModelEntries)
        throw InputError(fmt::format(
            "A model takes at most {} entries, and the response has {}. Model a part of its channels.",
            grouped(greatestModelEntries), grouped(response.entries())));
    std::vector<std::size_t> lines = response.usableLines();
    if (band)
        std::erase_if(lines, [&](std::size_t line) {
            return response.hertz[line] < band->low || response.hertz[line] > band->high;
        });
    if (lines.size() < fewestLines) {
        Remedy wider{"Name the excited range, or measure more lines", {{"band"}}};
        if (band)
            wider = {"Take all lines", {{"model-band", "all"}}};
        throw InputError(fmt::format("A model needs {} usable lines above 0 Hz, and {} {}.", fewestLines,
                                     band ? "its band holds" : "the response has", lines.size()),
                         {wider});
    }
    if (lines.size() * response.entries() > greatestModelValues)
        throw InputError(fmt::format("A model takes at most {} values, and {} lines of {} entries are more.",
                                     grouped(greatestModelValues), grouped(lines.size()),
                                     grouped(response.entries())),
                         {{"Fit a narrower band", {{"model-band"}}}});
    if (response.hertz[lines.front()] == response.hertz[lines.back()])
        throw InputError("All lines of the response have one frequency, so there is nothing to model.");
    return lines;
}

bool statesNoise(const Response& response, std::span<const std::size_t> lines)
{
    const auto hasError = [&](std::size_t line) {
        return std::ranges::any_of(
            std::span(&response.standardError[response.entry(line, 0, 0)], response.entries()),
            [](double error) { return error > 0 && std::isfinite(error); });
    };
    return !response.standardError.empty() && 2 * std::ranges::count_if(lines, hasError) > std::ssize(lines);
}

/// Leaves the standard errors in place of the weights, and NaN there where a value is missing.
void copyValues(const Response& response, bool conjugate, Measured& data)
{
    constexpr Index linesAtOnce = 32;
    Curves& curves = data.curves;
    forEach((curves.lines() + linesAtOnce - 1) / linesAtOnce, [&](Index piece) {
        for (Index entry = 0; entry < curves.x.cols(); ++entry) {
            const std::size_t place = data.placeOf(entry);
            for (Index line = piece * linesAtOnce; line < std::min((piece + 1) * linesAtOnce, curves.lines());
                 ++line) {
                const std::size_t at = data.lines[line] * curves.x.cols() + place;
                const Complex value = conjugate ? std::conj(response.x[at]) : response.x[at];
                const double error = data.hasNoise ? response.standardError[at] : 0;
                const bool sound = std::isfinite(value.real() + value.imag() + error) && error >= 0;
                curves.x(line, entry) = sound ? value : 0;
                curves.weight(line, entry) = sound ? error : NAN;
            }
        }
    });
}

/// The median size of an entry's values, or 0 where it is missing or zero throughout.
double usualSize(const Curves& curves, Index entry)
{
    std::vector<Index> lines;
    for (Index line = 0; line < curves.lines(); ++line)
        if (curves.x(line, entry) != 0.0)
            lines.push_back(line);
    std::vector<double> sizes;
    for (const std::size_t index : spreadIndices(lines.size(), 63))
        sizes.push_back(std::abs(curves.x(lines[index], entry)));
    return sizes.size() < 4 ? 0 : medianOf(std::move(sizes));
}

/// `sizes` is inputs x outputs.
void chooseScales(const Matrix& sizes, Measured& data)
{
    const Eigen::ArrayXXd known = (sizes.array() > 0).cast<double>();
    Eigen::ArrayXXd logs = (sizes.array() > 0).select(sizes.array().log(), 0);
    const Eigen::ArrayXd ofOutput = (logs.colwise().sum() / known.colwise().sum().max(1)).transpose();
    logs = (logs.rowwise() - ofOutput.transpose()) * known;
    data.outputScale = ofOutput.exp();
    data.inputScale = (logs.rowwise().sum() / known.rowwise().sum().max(1)).exp();
}

/// Real values of one sign that vary are no response of any system.
void requirePhase(const Curves& curves)
{
    bool varies = false;
    for (const auto values : curves.x.colwise()) {
        if ((values.imag().array() != 0).any())
            return;
        const auto sizes = values.real().array();
        if (sizes.minCoeff() < 0 && sizes.maxCoeff() > 0)
            return;
        varies |= (sizes != 0 && sizes.abs() < sizes.abs().maxCoeff() / 2).any();
    }
    if (varies)
        throw InputError(
            "The response has magnitudes but no phase, and a model needs both. Give its phase too, or "
            "its real and imaginary parts.");
}

} // namespace

Measured measuredOf(const Response& response, const ModelOptions& options)
{
    Measured data{.lines = linesOf(response, options.band),
                  .exchanged = response.inputs.size() > response.outputs.size()};
    const double highest = response.hertz[data.lines.back()];
    data.top = 2 * std::numbers::pi * highest;
    data.hasNoise = statesNoise(response, data.lines);
    Curves& curves = data.curves;
    for (const std::size_t line : data.lines)
        curves.omega.push_back(response.hertz[line] / highest);
    curves.inputs = std::min(std::ssize(response.inputs), std::ssize(response.outputs));
    curves.x.resize(std::ssize(data.lines), static_cast<Index>(response.entries()));
    curves.weight.resize(curves.x.rows(), curves.x.cols());
    curves.groups = indicesBelow(curves.outputs() + 1);
    curves.sharedLines = response.shaping.sharedLines;
    copyValues(response, options.conjugate, data);
    requirePhase(curves);

    Matrix sizes(curves.inputs, curves.outputs());
    forEach(sizes.size(), [&](Index entry) { sizes(entry) = usualSize(curves, entry); });
    data.emptyEntries = (sizes.array() == 0).count();
    if (data.emptyEntries == response.entries())
        throw InputError(
            "The response is zero or missing on its usable lines, so there is nothing to model.");
    chooseScales(sizes, data);
    forEach(sizes.size(), [&](Index entry) {
        curves.x.col(entry) *= 1 / data.scaleOf(entry);
        curves.weight.col(entry) *= sizes(entry) > 0 ? 1 / data.scaleOf(entry) : NAN;
        if (data.hasNoise)
            weighByErrors(curves, entry);
        else
            curves.weight.col(entry) = curves.weight.col(entry).array().isFinite().cast<double>();
    });
    if (!data.hasNoise)
        weighByRoughness(curves);
    return data;
}

} // namespace pagefit::modal
