#include "compute/response/response.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/fit/small_svd.h"
#include "compute/pages/provenance.h"
#include "compute/response/bands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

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

} // namespace

std::vector<std::size_t> Response::usableLines() const
{
    std::vector<std::size_t> lines;
    for (std::size_t line = 0; line < hertz.size(); ++line)
        if (usable[line] != 0 && hertz[line] > 0 && std::isfinite(hertz[line]))
            lines.push_back(line);
    std::ranges::sort(lines, {}, [&](std::size_t line) { return std::pair(hertz[line], line); });
    return lines;
}

double hertzIn(const std::string& unit)
{
    constexpr double radian = 0.5 / std::numbers::pi;
    static constexpr std::array<std::pair<std::string_view, double>, 12> units{{{"", 1},
                                                                                {"hz", 1},
                                                                                {"hertz", 1},
                                                                                {"1/s", 1},
                                                                                {"khz", 1e3},
                                                                                {"mhz", 1e6},
                                                                                {"ghz", 1e9},
                                                                                {"rad/s", radian},
                                                                                {"rad/sec", radian},
                                                                                {"rpm", 1.0 / 60},
                                                                                {"cpm", 1.0 / 60},
                                                                                {"1/min", 1.0 / 60}}};
    if (unit == "mHz")
        return 1e-3;
    std::string lower = unit;
    for (char& letter : lower)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    for (const auto& [name, hertz] : units)
        if (name == lower)
            return hertz;
    throw InputError(
        fmt::format("The axis is in '{}', which is no unit of frequency. A response needs one in Hz, "
                    "kHz, rad/s or rpm.",
                    unit));
}

Response responseOf(const Batch& batch, const Fit& fit)
{
    if (!batch.hasAxis)
        throw InputError("These pages have no frequencies, so they are no response.",
                         {{"Name the array that holds them", {{"axis"}}}});
    Response response{batch.axis, batch.inputs, batch.outputs, {fit.x.begin(), fit.x.end()}};
    const double unit = hertzIn(batch.axisChannel.unit);
    for (double& value : response.hertz)
        value *= unit;
    if (std::ranges::any_of(fit.standardError, [](double error) { return std::isfinite(error); })) {
        const Buffer<double> radii = confidenceRadii(fit);
        response.standardError.assign(fit.standardError.begin(), fit.standardError.end());
        response.radius.assign(radii.begin(), radii.end());
    }
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        response.usable.push_back(fit.excited[page] != 0 && fit.status[page] == PageStatus::Ok ? 1 : 0);
    if (const Provenance* method = methodOf(batch)) {
        response.addedDecay = method->addedDecay;
        response.freeCut = method->freeCut;
        response.fromRecording = true;
        if (method->rows == Subject::Lines)
            response.sharedLines = linesSharedByLocalModels;
        else if (method->taper != Provenance::Taper::None && method->addedDecay == 0)
            response.noteTaper();
    }
    return response;
}

double Response::lineSpacing() const
{
    double least = 0;
    for (std::size_t line = 1; line < hertz.size(); ++line)
        if (const double step = std::abs(hertz[line] - hertz[line - 1]); line == 1 || step < least)
            least = step;
    return least;
}

void Response::noteTaper()
{
    sharedLines = linesSharedByTaper;
    taperedSpacing = lineSpacing();
}

Response makeResponse(std::vector<double> hertz, std::size_t inputs, std::size_t outputs,
                      std::vector<Complex> x, std::vector<double> standardError)
{
    const std::size_t lines = hertz.size();
    if (x.empty() || x.size() != lines * inputs * outputs)
        throw InputError(fmt::format("X has {} values, but {} frequencies of {}×{} need {}.", x.size(), lines,
                                     inputs, outputs, lines * inputs * outputs));
    if (!standardError.empty() && standardError.size() != x.size())
        throw InputError(fmt::format("There are {} standard errors for the {} values of X.",
                                     standardError.size(), x.size()));
    Response response{std::move(hertz), {}, {}, std::move(x), std::move(standardError)};
    for (std::size_t input = 1; input <= inputs; ++input)
        response.inputs.push_back({fmt::format("A{}", input)});
    for (std::size_t output = 1; output <= outputs; ++output)
        response.outputs.push_back({fmt::format("B{}", output)});
    if (std::ranges::none_of(response.standardError, [](double error) { return std::isfinite(error); }))
        response.standardError.clear();
    for (const double error : response.standardError)
        response.radius.push_back(error * std::sqrt(-std::log(0.05)));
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
    parallelFor(response.hertz.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            const std::size_t first = response.entry(line, 0, 0);
            const std::span values = std::span(response.x).subspan(first, size * size);
            std::ranges::copy(invertSmall({values.begin(), values.end()}, size).values, &inverse.x[first]);
            if (std::isnan(inverse.x[first].real()))
                inverse.usable[line] = 0;
            if (response.standardError.empty())
                continue;
            spreadThroughInverse(&inverse.x[first], &response.standardError[first], size,
                                 &inverse.standardError[first]);
            spreadThroughInverse(&inverse.x[first], &response.radius[first], size, &inverse.radius[first]);
        }
    });
    return inverse;
}

} // namespace pagefit
