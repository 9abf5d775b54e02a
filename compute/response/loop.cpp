#include "compute/response/loop.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/response/bands.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

struct LoopPoint {
    double hertz = 0;
    Complex sensitivity;
    double error = 0;
};

/// The greatest of many noisy values is too great, and noise makes crossings of its own. So this takes the
/// widest parabola through a point's neighbours that agrees with all narrower ones.
LoopPoint steadied(std::span<const LoopPoint> points, std::size_t place, double sharedLines)
{
    std::vector<LoopPoint> narrower{points[place]};
    for (std::size_t reach = 2; reach <= std::min({place, points.size() - 1 - place, std::size_t{64}});
         reach *= 2) {
        const double left = points[place].hertz - points[place - reach].hertz;
        const double right = points[place + reach].hertz - points[place].hertz;
        if (!(narrower.back().error > 0.002 * std::abs(narrower.back().sensitivity)) ||
            std::abs(left - right) > 0.3 * (left + right))
            break;
        const auto h = static_cast<double>(reach);
        LoopPoint wider{points[place].hertz};
        for (std::size_t index = place - reach; index <= place + reach; ++index) {
            const double offset = static_cast<double>(index) - static_cast<double>(place);
            const double weight =
                (9 * h * h + 9 * h - 3 - 15 * offset * offset) / ((2 * h + 3) * (4 * h * h - 1));
            wider.sensitivity += weight * points[index].sensitivity;
            wider.error += sharedLines * std::pow(weight * points[index].error, 2);
        }
        wider.error = std::sqrt(wider.error);
        if (!std::ranges::all_of(narrower, [&](const LoopPoint& other) {
                return std::abs(other.sensitivity - wider.sensitivity) <= 2.5 * other.error + wider.error;
            }))
            break;
        narrower.push_back(wider);
    }
    return narrower.back();
}

void keepLeast(std::optional<LoopFigure>& least, LoopFigure figure)
{
    if (!least || figure.value < least->value)
        least = figure;
}

void findMargins(std::span<const LoopPoint> points, LoopAxis& axis)
{
    constexpr double degree = std::numbers::pi / 180;
    const auto gainMarginAt = [&](double logGain, double hertz) {
        keepLeast(logGain < 0 ? axis.gainMargin : axis.lowGainMargin,
                  {toDecibels(std::exp(std::abs(logGain))), hertz});
    };
    // The logarithm of -L, which is 0 at the critical point. Its phase means nothing within the noise.
    const auto logOf = [](const LoopPoint& point) { return std::log(1.0 - 1.0 / point.sensitivity); };
    const auto clear = [](const LoopPoint& point) {
        return std::min(std::abs(point.sensitivity), std::abs(point.sensitivity - 1.0)) >
               std::max(3 * point.error, 1e-6);
    };
    // The loop of an unstable plant starts on the negative axis, at 0 Hz.
    if (const LoopPoint& first = points.front(); clear(first) && first.hertz < 0.05 * points.back().hertz &&
                                                 logOf(first).real() > 0 &&
                                                 std::abs(logOf(first).imag()) < 10 * degree)
        gainMarginAt(logOf(first).real(), first.hertz);
    for (std::size_t place = 1; place < points.size(); ++place) {
        if (!clear(points[place - 1]) || !clear(points[place]))
            continue;
        const Complex before = logOf(points[place - 1]);
        Complex step = logOf(points[place]) - before;
        step.imag(std::remainder(step.imag(), 360 * degree));
        const auto hertzAt = [&](double share) {
            return std::lerp(points[place - 1].hertz, points[place].hertz, share);
        };
        if (const double share = -before.real() / step.real(); share >= 0 && share <= 1)
            keepLeast(
                axis.phaseMargin,
                {std::abs(std::remainder((before + share * step).imag() / degree, 360)), hertzAt(share)});
        if (const double share = -before.imag() / step.imag(); share >= 0 && share <= 1)
            gainMarginAt((before + share * step).real(), hertzAt(share));
    }
}

LoopAxis axisOf(std::span<const LoopPoint> measured, double sharedLines)
{
    std::vector<LoopPoint> points(measured.size());
    parallelFor(points.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place)
            points[place] = steadied(measured, place, sharedLines);
    });
    // A line that is mostly noise must not win by luck.
    const auto peak = std::ranges::max_element(
        points, {}, [](const LoopPoint& point) { return std::abs(point.sensitivity) - 2 * point.error; });
    LoopAxis axis{.peak = {std::abs(peak->sensitivity), peak->hertz},
                  .peakAtEdge = peak == points.begin() || peak + 1 == points.end()};
    std::vector<double> highest;
    for (const LoopPoint& point : std::span(points).last(1 + points.size() / 10))
        highest.push_back(std::abs(point.sensitivity));
    axis.returnsToOne = std::abs(std::log2(medianOf(std::move(highest)))) <= 1;
    findMargins(points, axis);
    return axis;
}

} // namespace

std::optional<Loop> loopOf(const Response& sensitivity)
{
    const std::size_t axes = sensitivity.inputs.size();
    if (axes != sensitivity.outputs.size() || !sensitivity.overFrequency())
        return {};
    const bool banded = !sensitivity.standardError.empty();
    Loop loop{.openLoop = sensitivity};
    Response& open = loop.openLoop;
    open.inputs = {{"loop"}};
    std::vector<Complex> x(axes * open.hertz.size());
    std::vector<double> errors(banded ? x.size() : 0);
    std::vector<double> radii(errors.size());
    const std::vector<std::size_t> lines = sensitivity.usableLines();
    for (std::size_t axis = 0; axis < axes; ++axis) {
        open.outputs[axis].unit.clear();
        for (std::size_t line = 0; line < open.hertz.size(); ++line) {
            const std::size_t from = sensitivity.entry(line, axis, axis);
            const std::size_t to = open.entry(line, 0, axis);
            x[to] = 1.0 / sensitivity.x[from] - 1.0;
            if (banded) {
                errors[to] = sensitivity.standardError[from] / std::norm(sensitivity.x[from]);
                radii[to] = sensitivity.radius[from] / std::norm(sensitivity.x[from]);
            }
        }
        std::vector<LoopPoint> points;
        for (const std::size_t line : lines)
            if (const std::size_t at = sensitivity.entry(line, axis, axis);
                std::isfinite(std::abs(sensitivity.x[at])))
                points.push_back({open.hertz[line], sensitivity.x[at],
                                  banded ? std::fmax(sensitivity.standardError[at], 0) : 0});
        if (points.empty())
            return {};
        loop.axes.push_back(axisOf(points, sensitivity.shaping.sharedLines));
        loop.axes.back().name = sensitivity.outputs[axis].name;
    }
    open.x = std::move(x);
    open.setBands(std::move(errors), std::move(radii));
    return loop;
}

std::string describeLoopAxis(const LoopAxis& axis)
{
    std::string text =
        fmt::format("peak {:.3g} ({:.1f} dB) at {:.4g} Hz{}", axis.peak.value, toDecibels(axis.peak.value),
                    axis.peak.hertz, axis.peakAtEdge ? " (the edge of the band)" : "");
    if (axis.phaseMargin)
        text += fmt::format(", phase margin {:.1f}° at {:.4g} Hz", axis.phaseMargin->value,
                            axis.phaseMargin->hertz);
    if (axis.gainMargin)
        text += fmt::format(", gain margin +{:.1f} dB at {:.4g} Hz", axis.gainMargin->value,
                            axis.gainMargin->hertz);
    if (axis.lowGainMargin)
        text += fmt::format("{} -{:.1f} dB at {:.4g} Hz", axis.gainMargin ? " and" : ", gain margin",
                            axis.lowGainMargin->value, axis.lowGainMargin->hertz);
    if (!axis.phaseMargin && !axis.gainMargin && !axis.lowGainMargin)
        text += ", no crossover on the measured lines";
    if (!axis.returnsToOne)
        text += ". It does not return to 1: the band ends too early, or the reference is not added to this "
                "input in "
                "its unit, and then these figures do not hold";
    return text;
}

} // namespace pagefit
