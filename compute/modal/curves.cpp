#include "compute/modal/curves.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

/// Standard errors from few rows are noisy themselves, and a line that is lucky would count too much.
void smoothIfRough(std::vector<double>& errors)
{
    std::vector<double> logs(errors.size());
    std::ranges::transform(errors, logs.begin(), [](double error) { return std::log(error); });
    std::vector<double> bends;
    for (std::size_t line = 2; line < logs.size(); ++line)
        if (const double bend = logs[line] - 2 * logs[line - 1] + logs[line - 2]; std::isfinite(bend))
            bends.push_back(std::abs(bend));
    // That is the median for about 30 degrees of freedom.
    if (!(medianOf(std::move(bends)) > 0.15))
        return;
    logs = meanAround(logs, 4);
    for (std::size_t line = 0; line < logs.size(); ++line)
        if (!std::isnan(errors[line]))
            errors[line] = std::max(std::exp(logs[line]), errors[line] / 2);
}

/// Halfway between noise of one size and noise in proportion to X.
std::vector<double> guessedErrors(std::span<const double> sizes, double usual)
{
    std::vector<double> errors = meanAround(sizes, 1);
    for (std::size_t line = 0; line < errors.size(); ++line)
        errors[line] = std::isnan(sizes[line]) ? NAN : guessedShare * (errors[line] + usual) / 2;
    return errors;
}

/// Has no weights where the entry is missing or zero throughout.
Curves::Curve curveOf(const Response& response, const Curves& data, std::size_t entry)
{
    Curves::Curve curve{.entry = entry};
    std::vector<double> sizes;
    std::vector<double> errors;
    std::vector<double> nonZero;
    for (const std::size_t line : data.lines) {
        const std::size_t at = line * response.entries() + entry;
        const double size = std::abs(response.x[at]);
        const double error = data.hasNoise ? response.standardError[at] : 0;
        const bool sound = std::isfinite(size) && std::isfinite(error) && error >= 0;
        curve.x.push_back(sound ? response.x[at] : 0);
        sizes.push_back(sound ? size : NAN);
        errors.push_back(sound ? error : NAN);
        if (sound && size > 0)
            nonZero.push_back(size);
    }
    if (nonZero.size() < 4)
        return curve;
    const double usual = medianOf(std::move(nonZero));
    if (data.hasNoise) {
        // A value that claims to be exact must not outweigh all the others.
        std::vector<double> known = errors;
        std::erase_if(known, [](double error) { return !(error > 0); });
        const double fallback = known.empty() ? 0 : medianOf(std::move(known));
        for (std::size_t line = 0; line < errors.size(); ++line)
            if (!std::isnan(errors[line]))
                errors[line] =
                    std::max(errors[line] > 0 ? errors[line] : fallback, 1e-10 * (sizes[line] + usual));
        smoothIfRough(errors);
    } else {
        errors = guessedErrors(sizes, usual);
    }
    for (const double error : errors)
        curve.weight.push_back(std::isnan(error) ? 0 : 1 / error);
    return curve;
}

} // namespace

Curves curvesOf(const Response& response, std::optional<Band> band)
{
    constexpr std::size_t fewestLines = 6;
    Curves data{.lines = response.usableLines()};
    if (band)
        std::erase_if(data.lines, [&](std::size_t line) {
            return response.hertz[line] < band->low || response.hertz[line] > band->high;
        });
    if (data.lines.size() < fewestLines) {
        Remedy wider{"Name the excited range, or measure more lines", {{"band"}}};
        if (band)
            wider = {"Take all lines", {{"model-band", "all"}}};
        throw InputError(fmt::format("A model needs {} usable lines above 0 Hz, and {} {}.", fewestLines,
                                     band ? "its band holds" : "the response has", data.lines.size()),
                         {wider});
    }
    const double highest = response.hertz[data.lines.back()];
    if (response.hertz[data.lines.front()] == highest)
        throw InputError("All lines of the response have one frequency, so there is nothing to model.");
    data.top = 2 * std::numbers::pi * highest;
    std::size_t withErrors = 0;
    for (const std::size_t line : data.lines) {
        data.omega.push_back(response.hertz[line] / highest);
        if (!response.standardError.empty() &&
            std::ranges::any_of(
                std::span(response.standardError).subspan(response.entry(line, 0, 0), response.entries()),
                [](double error) { return error > 0 && std::isfinite(error); }))
            ++withErrors;
    }
    data.hasNoise = 2 * withErrors > data.lines.size();
    for (std::size_t entry = 0; entry < response.entries(); ++entry)
        if (Curves::Curve curve = curveOf(response, data, entry); !curve.weight.empty()) {
            data.values += std::ranges::count_if(curve.weight, [](double weight) { return weight > 0; });
            data.curves.push_back(std::move(curve));
        }
    if (data.curves.empty())
        throw InputError(
            "The response is zero or missing on its usable lines, so there is nothing to model.");
    return data;
}

std::vector<double> meanAround(std::span<const double> values, std::size_t reach)
{
    // A running sum would lose the small values that follow a great one.
    std::vector<double> means(values.size());
    for (std::size_t place = 0; place < values.size(); ++place) {
        double sum = 0;
        double count = 0;
        for (std::size_t at = place - std::min(place, reach); at < std::min(place + reach + 1, values.size());
             ++at)
            if (!std::isnan(values[at])) {
                sum += values[at];
                ++count;
            }
        means[place] = sum / count;
    }
    return means;
}

double usualDelay(const Curves& data)
{
    // Neighbours tell the whole turns, and lines further apart refine the slope.
    double delay = 0;
    for (std::size_t stride = 1; stride == 1 || stride < data.omega.size() / 16; stride *= 4) {
        std::vector<double> slopes;
        for (const Curves::Curve& curve : data.curves)
            for (std::size_t line = stride; line < data.omega.size(); ++line) {
                const double step = data.omega[line] - data.omega[line - stride];
                const Complex turn = curve.x[line] * std::conj(curve.x[line - stride]);
                if (step > 0 && std::abs(curve.x[line]) * curve.weight[line] > 2)
                    slopes.push_back(-std::arg(turn * std::polar(1.0, step * delay)) / step);
            }
        delay += slopes.empty() ? 0 : medianOf(std::move(slopes));
    }
    return delay;
}

} // namespace pagefit
