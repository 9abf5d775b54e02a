#include "compute/response/loop.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/fit/small_svd.h"
#include "compute/response/bands.h"
#include "compute/response/margins.h"

#include <fmt/ranges.h>

#include <numbers>

namespace pagefit {
namespace {

/// On the lines of the sensitivity, with one input.
Response curvesLike(const Response& sensitivity, std::vector<Channel> outputs, std::vector<Complex> x,
                    std::vector<double> errors, std::vector<double> radii)
{
    Response curves = sensitivity;
    curves.inputs = {{"loop"}};
    curves.outputs = std::move(outputs);
    for (Channel& output : curves.outputs)
        output.unit.clear();
    curves.x = std::move(x);
    curves.setBands(std::move(errors), std::move(radii));
    return curves;
}

Response openLoopOf(const Response& sensitivity)
{
    const std::size_t axes = sensitivity.inputs.size();
    std::vector<Complex> x(axes * sensitivity.hertz.size());
    std::vector<double> errors(sensitivity.radius.empty() ? 0 : x.size());
    std::vector<double> radii(errors.size());
    for (std::size_t to = 0; to < x.size(); ++to) {
        const std::size_t from = sensitivity.entry(to / axes, to % axes, to % axes);
        x[to] = 1.0 / sensitivity.x[from] - 1.0;
        if (!errors.empty()) {
            errors[to] = sensitivity.standardError[from] / std::norm(sensitivity.x[from]);
            radii[to] = sensitivity.radius[from] / std::norm(sensitivity.x[from]);
        }
    }
    return curvesLike(sensitivity, sensitivity.outputs, std::move(x), std::move(errors), std::move(radii));
}

/// The error of the greatest singular value, for independent errors of the entries.
double singularError(const SmallSvd& svd, std::span<const double> errors)
{
    const std::size_t axes = svd.right(0).size();
    double variance = 0;
    for (std::size_t entry = 0; entry < errors.size(); ++entry)
        variance += std::norm(svd.left(0)[entry % axes] * svd.right(0)[entry / axes] * errors[entry]);
    return std::sqrt(variance) / svd.value(0);
}

Response singularCurveOf(const Response& sensitivity)
{
    const std::size_t entries = sensitivity.entries();
    std::vector<Complex> x(sensitivity.hertz.size(), NAN);
    std::vector<double> errors(sensitivity.radius.empty() ? 0 : x.size(), NAN);
    std::vector<double> radii(errors);
    parallelFor(x.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            const std::span values = sensitivity.x.subspan(line * entries, entries);
            if (sensitivity.usable[line] == 0 ||
                !std::ranges::all_of(values, [](Complex value) { return std::isfinite(std::norm(value)); }))
                continue;
            const SmallSvd svd({values.begin(), values.end()}, sensitivity.inputs.size());
            x[line] = svd.value(0);
            if (!errors.empty()) {
                errors[line] = singularError(svd, sensitivity.standardError.subspan(line * entries, entries));
                radii[line] = singularError(svd, sensitivity.radius.subspan(line * entries, entries));
            }
        }
    });
    return curvesLike(sensitivity, {{"greatest singular value"}}, std::move(x), std::move(errors),
                      std::move(radii));
}

/// Noise raises a singular value, so the curve gives only the place, and the steadied entries the height.
LoopFigure singularPeakOf(const Response& sensitivity, const Loop& loop)
{
    const double shared = sensitivity.shaping.sharedLines;
    const std::size_t axes = loop.axes.size();
    LoopFigure peak =
        std::ranges::max(loop.axes, {}, [](const LoopAxis& axis) { return axis.peak.value; }).peak;
    const std::vector<LoopPoint> curve = steadied(pointsOf(loop.singular, 0, 0), shared);
    if (axes == 1 || curve.empty())
        return peak;
    const double hertz = curve[peakOf(curve)].hertz;
    std::vector<Complex> values;
    std::vector<double> errors;
    for (std::size_t entry = 0; entry < axes * axes; ++entry) {
        const std::vector<LoopPoint> points = pointsOf(sensitivity, entry % axes, entry / axes);
        const auto place = std::ranges::lower_bound(points, hertz, {}, &LoopPoint::hertz) - points.begin();
        const LoopPoint point = steadied(points, static_cast<std::size_t>(place), shared);
        values.push_back(point.value);
        errors.push_back(point.error);
    }
    if (const SmallSvd svd(std::move(values), axes); svd.value(0) > peak.value)
        peak = {svd.value(0), hertz, singularError(svd, errors) / std::numbers::sqrt2};
    return peak;
}

/// For each axis the reference that S returns to 1 with. Empty unless that is another order of them all.
std::vector<std::size_t> betterOrder(const Response& sensitivity)
{
    const std::size_t axes = sensitivity.inputs.size();
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < axes; ++axis)
        for (std::size_t reference = 0; reference < axes; ++reference)
            if (isNearOne(valueAtTop(pointsOf(sensitivity, reference, axis))))
                order.push_back(reference);
    return order.size() == axes && std::set(order.begin(), order.end()).size() == axes &&
                   !std::ranges::is_sorted(order)
               ? order
               : std::vector<std::size_t>();
}

Finding crossedReferences(const Loop& loop, std::span<const std::size_t> order,
                          std::span<const std::string> references)
{
    const auto wrong = static_cast<std::size_t>(std::ranges::find(loop.axes, false, &LoopAxis::returnsToOne) -
                                                loop.axes.begin());
    Finding finding{
        FindingKind::MisplacedReference, Severity::Caution, "The references are in the wrong order.",
        fmt::format(
            "'{}' follows reference {}, and not reference {}. X is right, but the sensitivity and its "
            "peaks are not. List the references in the order of the channels to which they are added.",
            loop.axes[wrong].name, order[wrong] + 1, wrong + 1)};
    if (references.size() == order.size()) {
        std::vector<std::string> names;
        names.reserve(order.size());
        for (const std::size_t reference : order)
            names.push_back(references[reference]);
        finding.remedy = {"Reorder the references",
                          {{"reference", fmt::format("{}", fmt::join(names, ","))}}};
    }
    return finding;
}

/// An output that follows the reference at the lowest lines makes S 2 or more, where feedback makes it small.
bool followsSetPoint(const Response& sensitivity)
{
    std::vector<LoopPoint> points = pointsOf(sensitivity, 0, 0);
    points.resize(1 + points.size() / 100);
    std::ranges::reverse(points);
    return valueAtTop(points).real() > 1.5;
}

Finding beyondBand(const Response& response, const Loop& loop)
{
    std::vector<std::string> names;
    for (const LoopAxis& axis : loop.axes)
        if (axis.beyondBand)
            names.push_back('\'' + axis.name + '\'');
    const std::vector<std::size_t> lines = response.sensitivity->usableLines();
    const std::string axes = firstFew(names.size(), [&](std::size_t index) { return names[index]; });
    return {
        FindingKind::LoopBeyondBand, Severity::Note, "The band does not hold the whole loop.",
        (std::ranges::all_of(loop.axes, &LoopAxis::returnsToOne)
             ? fmt::format("The loop gain of {} may pass 1 where no line was measured, so no margin is "
                           "given, and the "
                           "sensitivity may peak there. The lines run from {:.4g} to {:.4g} Hz.",
                           axes, response.hertz[lines.front()], response.hertz[lines.back()])
             : fmt::format(
                   "The sensitivity of {} has not returned to 1 at {:.4g} Hz, so no margin is given, and its "
                   "peak "
                   "may not hold. Either the band ends too early, or the reference is added elsewhere, with "
                   "another sign or in another unit.",
                   axes, response.hertz[lines.back()])) +
            " X is not affected."};
}

} // namespace

std::optional<Loop> loopOf(const Response& sensitivity)
{
    const std::size_t axes = sensitivity.inputs.size();
    if (axes != sensitivity.outputs.size() || !sensitivity.overFrequency())
        return {};
    Loop loop{openLoopOf(sensitivity), singularCurveOf(sensitivity)};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::vector<LoopPoint> points = pointsOf(sensitivity, axis, axis);
        if (points.empty())
            return {};
        loop.axes.push_back(axisOf(steadied(points, sensitivity.shaping.sharedLines)));
        loop.axes.back().name = sensitivity.outputs[axis].name;
    }
    loop.singularPeak = singularPeakOf(sensitivity, loop);
    return loop;
}

void takeAsLoop(Response& response, LoopRole role)
{
    const std::size_t axes = response.inputs.size();
    response.requireFrequencies();
    if (axes != response.outputs.size())
        throw InputError(
            fmt::format("A loop has as many outputs as inputs, but this response is {}×{}. Choose the "
                        "channels of the loop alone.",
                        axes, response.outputs.size()));
    Response made = response;
    if (role != LoopRole::Sensitivity) {
        std::vector<Complex> x(response.x.size());
        for (std::size_t at = 0; at < x.size(); ++at)
            x[at] = (at % (axes * axes) % (axes + 1) == 0 ? 1.0 : 0.0) +
                    (role == LoopRole::OpenLoop ? response.x[at] : -response.x[at]);
        made.x = std::move(x);
    }
    if (role == LoopRole::OpenLoop)
        made = inverseOf(made);
    response.injection = Injection::Sensor;
    response.setSensitivity(made.x, made.standardError, made.radius);
}

void judgeLoop(Response& response, const Loop& loop, std::span<const std::string> references)
{
    std::vector<Finding>& findings = response.findings;
    const auto had = std::erase_if(findings, [](const Finding& finding) {
        return finding.kind == FindingKind::LoopBeyondBand || finding.kind == FindingKind::MisplacedReference;
    });
    const std::size_t before = findings.size();
    const bool returns = std::ranges::all_of(loop.axes, &LoopAxis::returnsToOne);
    const bool atSensors = response.injection == Injection::Sensor;
    if (const auto order = returns ? std::vector<std::size_t>() : betterOrder(*response.sensitivity);
        !order.empty())
        findings.push_back(crossedReferences(loop, order, references));
    else if (!references.empty() && response.injection != Injection::Input &&
             followsSetPoint(*response.sensitivity))
        findings.push_back(
            {FindingKind::MisplacedReference,
             Severity::Caution,
             "The reference seems to have the other sign.",
             "The sensitivity is near 2 at the lowest lines, where feedback makes it small. X is right, but "
             "the peaks and the margins are not.",
             {},
             Remedy{atSensors ? "Take it as a set point" : "Take it as added to the sensor",
                    {{"inject", atSensors ? "set-point" : "sensor"}}}});
    else if (std::ranges::any_of(loop.axes, &LoopAxis::beyondBand))
        findings.push_back(beyondBand(response, loop));
    if (had > 0 || findings.size() > before)
        foldFindings(findings);
}

std::string describePeak(const LoopFigure& peak)
{
    return fmt::format("peak {:.3g} ({:.1f} dB) at {:.4g} Hz", peak.value, toDecibels(peak.value),
                       peak.hertz);
}

std::string describeLoopAxis(const LoopAxis& axis)
{
    std::string text = describePeak(axis.peak) + (axis.peakAtEdge ? " (the edge of the band)" : "");
    if (axis.phaseMargin)
        text += fmt::format(", phase margin {:.1f}° at {:.4g} Hz", axis.phaseMargin->value,
                            axis.phaseMargin->hertz);
    if (axis.gainMargin)
        text += fmt::format(", gain margin +{:.1f} dB at {:.4g} Hz", axis.gainMargin->value,
                            axis.gainMargin->hertz);
    if (axis.lowGainMargin)
        text += fmt::format("{} -{:.1f} dB at {:.4g} Hz", axis.gainMargin ? " and" : ", gain margin",
                            axis.lowGainMargin->value, axis.lowGainMargin->hertz);
    if (!axis.returnsToOne)
        text += ", which may not hold, since S does not return to 1";
    else if (axis.beyondBand)
        text += ", and the crossover may lie beyond the measured lines";
    else if (!axis.phaseMargin && !axis.gainMargin && !axis.lowGainMargin)
        text += ", no crossover on the measured lines";
    return text;
}

} // namespace pagefit
