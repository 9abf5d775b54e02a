#include "compute/structure/reciprocity.h"

#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/structure/motion.h"
#include "compute/structure/points.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

namespace pagefit {
namespace {

/// One entry as a mobility in SI, on the usable lines. What does not stand out from its noise is 0.
struct Mobility {
    std::vector<Complex> values;
    std::vector<double> variances;

    /// From 1, where the real part is positive on every line, to -1. The peaks count most.
    [[nodiscard]] double passivity() const
    {
        double sum = 0;
        double size = 0;
        for (const Complex value : values) {
            sum += value.real() * std::abs(value);
            size += std::abs(value.real() * std::abs(value));
        }
        return sum / size;
    }
};

/// The part of the difference that noise does not explain, beside the size of the two.
double mismatchOf(const Mobility& there, const Mobility& back, double sign)
{
    double excess = 0;
    double size = 0;
    for (std::size_t line = 0; line < there.values.size(); ++line) {
        if (there.values[line] == 0.0 || back.values[line] == 0.0)
            continue;
        excess += std::norm(there.values[line] - sign * back.values[line]) - there.variances[line] -
                  back.variances[line];
        size += (std::norm(there.values[line]) + std::norm(back.values[line])) / 2;
    }
    return size > 0 ? std::sqrt(std::max(excess, 0.0) / size) : NAN;
}

/// Nothing unless the entry is a motion for a force.
std::optional<Mobility> mobilityOf(const Response& response, std::span<const std::size_t> lines,
                                   std::size_t input, std::size_t output)
{
    const auto force = asForce(response.inputs[input]);
    const auto motion = asMotion(response.outputs[output]);
    if (!force || !motion)
        return {};
    const double scale = motion->toSi / force->toSi * pointOf(response.inputs[input]).sign() *
                         pointOf(response.outputs[output]).sign();
    Mobility mobility;
    for (const std::size_t line : lines) {
        const std::size_t entry = response.entry(line, input, output);
        const Complex s(response.shaping.addedDecay, 2 * std::numbers::pi * response.hertz[line]);
        const Complex factor = scale * std::pow(s, 1 - motion->derivatives);
        const bool banded = !response.radius.empty() && std::isfinite(response.radius[entry]);
        // Integrating raises the noise of the lowest lines over every peak.
        const bool known = std::abs(response.x[entry]) > (banded ? 3 * response.radius[entry] : 0);
        mobility.values.push_back(known ? factor * response.x[entry] : 0);
        mobility.variances.push_back(banded ? std::norm(factor * response.standardError[entry]) : 0);
    }
    // Without bands, a line counts only if it stays near the curve through its neighbours, as noise seldom
    // does.
    if (response.radius.empty()) {
        const std::vector<Complex> all = mobility.values;
        for (std::size_t at = 0; at < all.size(); ++at)
            if (at < 2 || at + 2 >= all.size() ||
                std::ranges::any_of(std::array{at - 1, at, at + 1}, [&](std::size_t near) {
                    return !(std::abs(1.0 - all[near] * (1.0 / all[near - 1] + 1.0 / all[near + 1]) / 2.0) <
                             0.5);
                }))
                mobility.values[at] = 0;
    }
    return mobility;
}

/// A real driving point falls short of 1 by the delay between its channels, and by the gap between the hammer
/// and the sensor. Below this, a tenth of its weight has the wrong sign.
constexpr double leastPassivity = 0.8;
/// Sound tests are reciprocal to 5 or 10%, since sensors differ and a hammer misses its mark.
constexpr double greatestMismatch = 0.25;

struct DrivingPoint {
    std::string name;
    std::size_t input = 0;
    std::size_t output = 0;
};

std::vector<DrivingPoint> drivingPoints(const Response& response)
{
    // One point alone may be a program's stand-in for none.
    if (!response.overFrequency() || response.entries() == 1 || !hasPoints(response.inputs) ||
        !hasPoints(response.outputs))
        return {};
    std::map<Point, std::size_t> inputs;
    for (std::size_t input = 0; input < response.inputs.size(); ++input)
        inputs[pointOf(response.inputs[input]).withoutSign()] = input;
    std::vector<DrivingPoint> points;
    for (std::size_t output = 0; output < response.outputs.size(); ++output)
        if (const auto input = inputs.find(pointOf(response.outputs[output]).withoutSign());
            input != inputs.end() && input->first.direction != 0)
            points.push_back({pointName(pointOf(response.outputs[output])), input->second, output});
    return points;
}

void judgeReciprocity(const Response& response, std::span<const std::size_t> lines,
                      std::span<const DrivingPoint> points, std::vector<Finding>& findings)
{
    // Of a full matrix, each point is tried against so many others.
    constexpr std::size_t mostPartners = 8;
    std::vector<std::string> pairs;
    std::vector<std::string> channels;
    double worst = 0;
    for (std::size_t first = 0; first < points.size(); ++first)
        for (const DrivingPoint& other :
             points.subspan(first + 1, std::min(mostPartners, points.size() - first - 1))) {
            const auto there = mobilityOf(response, lines, points[first].input, other.output);
            const auto back = mobilityOf(response, lines, other.input, points[first].output);
            const double mismatch = there && back ? mismatchOf(*there, *back, 1) : 0;
            if (!(mismatch > greatestMismatch))
                continue;
            const bool opposite = mismatchOf(*there, *back, -1) <= greatestMismatch;
            pairs.push_back(fmt::format("between {} and {}{}", points[first].name, other.name,
                                        opposite ? " (in their sign)" : ""));
            channels.insert(channels.end(), {points[first].name, other.name});
            worst = std::max(worst, mismatch);
        }
    if (!pairs.empty())
        findings.push_back(
            {FindingKind::NotReciprocal,
             Severity::Caution,
             "The responses are not reciprocal.",
             fmt::format("The two ways differ by up to {:.0f}% beyond their noise, {}. Unless the structure "
                         "spins, check the calibration, the nodes and the directions, and that it is linear.",
                         100 * worst,
                         firstFew(pairs.size(), [&](std::size_t index) { return pairs[index]; })),
             {.channels = channels}});
}

/// A place that a reference may have among the points.
struct Candidate {
    std::size_t point = 0;
    double sign = 1;
};

} // namespace

std::vector<Finding> judgeDrivingPoints(const Response& response)
{
    std::vector<DrivingPoint> points = drivingPoints(response);
    const std::vector<std::size_t> lines =
        points.empty() ? std::vector<std::size_t>() : response.usableLines();
    std::vector<std::string> flipped;
    std::vector<std::string> apart;
    std::erase_if(points, [&](const DrivingPoint& point) {
        const auto mobility = mobilityOf(response, lines, point.input, point.output);
        const double passivity = mobility ? mobility->passivity() : NAN;
        if (passivity < leastPassivity)
            (passivity < -leastPassivity ? flipped : apart).push_back(point.name);
        return passivity < leastPassivity;
    });
    const auto namesOf = [](const std::vector<std::string>& names) {
        return firstFew(names.size(), [&](std::size_t index) { return names[index]; });
    };
    std::vector<Finding> findings;
    if (!flipped.empty())
        findings.push_back(
            {FindingKind::FlippedDirection,
             Severity::Fault,
             "A direction is flipped.",
             fmt::format("At {}, the motion goes against the force at every resonance, so the force or the "
                         "sensor points the other way. Turn the sign of its direction, or of its gain.",
                         namesOf(flipped)),
             {.channels = flipped}});
    if (!apart.empty())
        findings.push_back(
            {FindingKind::NoDrivingPoint,
             Severity::Caution,
             "A driving point is none.",
             fmt::format(
                 "At {}, the motion goes with the force at some resonances and against it at others. "
                 "Force and sensor are not at one point, or one of them is delayed. No shape is scaled "
                 "to its modal mass.",
                 namesOf(apart)),
             {.channels = apart}});
    judgeReciprocity(response, lines, points, findings);
    return findings;
}

std::optional<std::string> placeReferences(Response& response)
{
    const bool roveInputs = hasPoints(response.inputs);
    const std::vector<Channel>& points = roveInputs ? response.inputs : response.outputs;
    std::vector<Channel>& references = roveInputs ? response.outputs : response.inputs;
    if (references.size() < 2 || !hasPoints(points) || !response.overFrequency() ||
        std::ranges::any_of(references, &Channel::node))
        return {};
    const std::vector<std::size_t> lines = response.usableLines();
    const auto mobility = [&](std::size_t point, std::size_t reference) {
        return (roveInputs ? mobilityOf(response, lines, point, reference)
                           : mobilityOf(response, lines, reference, point))
            .value_or(Mobility());
    };
    std::vector<std::vector<Candidate>> candidates(references.size());
    parallelFor(references.size(), 1, [&](std::size_t begin, std::size_t end) {
        // Passivity singles out a region of a fine grid, and reciprocity the point in it.
        constexpr std::size_t mostCandidates = 48;
        for (std::size_t reference = begin; reference < end; ++reference) {
            std::multimap<double, Candidate, std::greater<>> ranked;
            for (std::size_t point = 0; point < points.size(); ++point)
                if (const Mobility own = mobility(point, reference);
                    std::abs(own.passivity()) > leastPassivity)
                    ranked.emplace(std::abs(own.passivity()),
                                   Candidate{point, own.passivity() < 0 ? -1.0 : 1.0});
            for (auto each = ranked.begin();
                 each != ranked.end() && candidates[reference].size() < mostCandidates; ++each)
                candidates[reference].push_back(each->second);
        }
    });
    // A guess must be much closer than a named point need be, since it scales every shape.
    constexpr double surest = 0.05;
    std::vector<std::pair<double, Candidate>> best(references.size(), {surest, {points.size()}});
    for (std::size_t first = 0; first < references.size(); ++first)
        for (std::size_t second = first + 1; second < references.size(); ++second) {
            std::vector<Mobility> backs;
            for (const Candidate other : candidates[second])
                backs.push_back(mobility(other.point, first));
            for (const Candidate one : candidates[first]) {
                const Mobility there = mobility(one.point, second);
                for (std::size_t index = 0; index < backs.size(); ++index) {
                    const Candidate other = candidates[second][index];
                    const double mismatch = mismatchOf(there, backs[index], one.sign * other.sign);
                    for (const auto& [reference, place] : {std::pair{first, one}, {second, other}})
                        if (one.point != other.point && mismatch < best[reference].first)
                            best[reference] = {mismatch, place};
                }
            }
        }
    std::vector<Channel> placed = references;
    std::vector<std::string> places;
    for (std::size_t reference = 0; reference < references.size(); ++reference) {
        const Candidate place = best[reference].second;
        if (place.point == points.size())
            continue;
        const Point point = pointOf(points[place.point]).withoutSign();
        setPoint(placed[reference], {point.node, static_cast<int>(place.sign) * point.direction});
        places.push_back(placed[reference].name + " at " + pointName(pointOf(placed[reference])));
    }
    if (places.empty())
        return {};
    references = std::move(placed);
    return fmt::format("Reciprocity and the phase place {}.", listed(places));
}

} // namespace pagefit
