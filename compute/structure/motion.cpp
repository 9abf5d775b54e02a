#include "compute/structure/motion.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/response/units.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>

namespace pagefit {
namespace {

constexpr std::array<std::array<const char*, 3>, 2> motionUnits{
    {{"m", "m/s", "m/s²"}, {"rad", "rad/s", "rad/s²"}}};

} // namespace

std::optional<Mechanical> asMotion(const Channel& channel)
{
    for (const bool turns : {false, true})
        for (int derivatives = 0; derivatives < 3; ++derivatives)
            if (const auto factor = conversion(channel.unit, motionUnits.at(turns ? 1 : 0).at(derivatives)))
                return Mechanical{derivatives, *factor, turns};
    return {};
}

std::optional<Mechanical> asForce(const Channel& channel)
{
    for (const bool turns : {false, true})
        if (const auto factor = conversion(channel.unit, turns ? "Nm" : "N"))
            return Mechanical{0, *factor, turns};
    return {};
}

Response convertedTo(Motion motion, const Response& response)
{
    response.requireFrequencies();
    const int wanted = static_cast<int>(motion);
    Response converted = response;
    std::vector<Mechanical> kinds;
    for (Channel& output : converted.outputs) {
        const std::optional<Mechanical> kind = asMotion(output);
        if (!kind)
            throw InputError(
                fmt::format("'{}' has {}, so it is not known to be a displacement, a velocity or an "
                            "acceleration. Give it a unit such as m/s² or g.",
                            output.name, output.unit.empty() ? "no unit" : "the unit " + output.unit),
                {{"Leave the response as it is", {{"convert", "none"}}}});
        kinds.push_back(*kind);
        output.unit = motionUnits.at(kind->turns ? 1 : 0).at(wanted);
    }
    std::vector<Complex> x(response.x.begin(), response.x.end());
    std::vector<double> errors(response.standardError.begin(), response.standardError.end());
    std::vector<double> radii(response.radius.begin(), response.radius.end());
    parallelFor(response.hertz.size(), 64, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            // Under an exponential window a line lies that far right of the imaginary axis.
            const Complex s(response.shaping.addedDecay, 2 * std::numbers::pi * response.hertz[line]);
            for (std::size_t output = 0; output < kinds.size(); ++output) {
                const int steps = wanted - kinds[output].derivatives;
                const bool undefined = steps < 0 && response.hertz[line] == 0;
                const Complex factor =
                    undefined ? Complex(NAN, NAN) : kinds[output].toSi * std::pow(s, steps);
                if (undefined)
                    converted.usable[line] = 0;
                for (std::size_t entry = response.entry(line, 0, output);
                     entry < response.entry(line, 0, output + 1); ++entry) {
                    x[entry] *= factor;
                    if (errors.empty())
                        continue;
                    errors[entry] *= std::abs(factor);
                    radii[entry] *= std::abs(factor);
                }
            }
        }
    });
    converted.x = std::move(x);
    converted.setBands(std::move(errors), std::move(radii));
    return converted;
}

} // namespace pagefit
