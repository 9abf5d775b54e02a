#include "io/import/structure/route.h"

#include "compute/base/errors.h"
#include "compute/base/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace pagefit {
namespace {

/// Some programs count the nodes of each part of a structure from 1. What to add to a part's nodes, so that
/// they are then told apart; nothing where they are already.
std::map<std::string, int> offsetsOfParts(std::span<const RecordedChannel> inputs,
                                          std::span<const RecordedChannel> outputs)
{
    std::map<int, std::set<std::string>> partsOfNode;
    std::map<std::string, int> offsets;
    for (const std::span<const RecordedChannel> side : {inputs, outputs})
        for (const RecordedChannel& channel : side)
            for (const RecordedChannel::Run& run : channel.runs)
                if (const ArrayInfo& info = run.array->info; info.node > 0 && !info.entity.empty()) {
                    partsOfNode[info.node].insert(info.entity);
                    offsets[info.entity];
                }
    if (std::ranges::all_of(partsOfNode, [](const auto& node) { return node.second.size() == 1; }))
        return {};
    const double step = std::pow(10, std::ceil(std::log10(partsOfNode.rbegin()->first + 1.0)));
    if (step * static_cast<double>(offsets.size()) > INT_MAX)
        return {};
    for (int index = 0; auto& part : offsets)
        part.second = static_cast<int>(step) * index++;
    return offsets;
}

void applyTyped(std::span<RunPoints> runs, RunSide side, std::span<const std::string> names)
{
    const std::vector<Point> typed = pointsNamed(names);
    const std::size_t channels = (runs.front().*side).size();
    const std::string noun = side == &RunPoints::inputs ? "input" : "output";
    if (!typed.empty() && typed.size() != channels && typed.size() != channels * runs.size())
        throw InputError(fmt::format("{} named for {} in {}.",
                                     counted(typed.size(), "point") + (typed.size() == 1 ? " is" : " are"),
                                     counted(channels, noun), counted(runs.size(), "run")),
                         {{fmt::format("Name one for each {0}, or one for each {0} of each run", noun),
                           {{noun + "-points"}}}});
    for (std::size_t run = 0; run < runs.size() && !typed.empty(); ++run)
        std::copy_n(&typed[run * channels % typed.size()], channels, (runs[run].*side).begin());
}

} // namespace

bool moves(std::span<const RunPoints> runs, RunSide side)
{
    return std::ranges::adjacent_find(runs, std::not_equal_to(), side) != runs.end();
}

std::vector<RunPoints> pointsOfRuns(std::span<const RecordedChannel> inputs,
                                    std::span<const RecordedChannel> outputs)
{
    const RecordedChannel& first = inputs.front();
    const std::vector<std::string> names = stackedNames(first.stack);
    std::map<std::string, int> offsets = offsetsOfParts(inputs, outputs);
    std::vector<RunPoints> runs(first.runs.size());
    for (std::size_t run = 0, member = 0; run < runs.size(); ++run) {
        member += first.runs[run].array != first.stack[member] ? 1 : 0;
        runs[run].origin = names.size() == runs.size() ? names[member] : fmt::format("run {}", run + 1);
        for (const auto& [side, channels] :
             {std::pair{&RunPoints::inputs, inputs}, {&RunPoints::outputs, outputs}})
            for (const RecordedChannel& channel : channels) {
                const ArrayInfo& info = channel.runs[std::min(run, channel.runs.size() - 1)].array->info;
                (runs[run].*side)
                    .push_back({info.node + (info.node > 0 ? offsets[info.entity] : 0), info.direction});
            }
    }
    return runs;
}

std::pair<std::vector<std::string>, std::vector<std::string>>
forcesAndMotions(std::span<const RecordedChannel> channels)
{
    // As UFF numbers them.
    enum { Displacement = 8, Reaction = 9, Velocity = 11, Acceleration = 12, Excitation = 13 };
    std::vector<std::string> forces;
    std::vector<std::string> motions;
    for (const RecordedChannel& channel : channels) {
        const int quantity = channel.info().quantity;
        if (quantity == Excitation || quantity == Reaction || asForce(channel.channel))
            forces.push_back(channel.typedName);
        else if (quantity == Displacement || quantity == Velocity || quantity == Acceleration ||
                 asMotion(channel.channel))
            motions.push_back(channel.typedName);
    }
    if (forces.empty() || motions.empty())
        return {};
    return {std::move(forces), std::move(motions)};
}

std::vector<RunPoints> withChoice(std::vector<RunPoints> runs, const StructureChoice& choice)
{
    const RunSide roving = choice.roving == Roving::Inputs ? &RunPoints::inputs : &RunPoints::outputs;
    const RunSide fixed = choice.roving == Roving::Inputs ? &RunPoints::outputs : &RunPoints::inputs;
    if (choice.roving.value_or(Roving::None) != Roving::None && !moves(runs, roving)) {
        // Where the files' nodes do not tell the points apart, they tell nothing.
        for (int node = 0; RunPoints & run : runs) {
            for (Point& point : run.*roving)
                point = {++node, point.direction == 0 ? 3 : point.direction};
            std::ranges::fill(run.*fixed, Point());
        }
    }
    applyTyped(runs, &RunPoints::inputs, choice.inputPoints);
    applyTyped(runs, &RunPoints::outputs, choice.outputPoints);
    return runs;
}

std::vector<Stop> routeOf(std::vector<RunPoints> runs, const StructureChoice& choice)
{
    if (choice.roving == Roving::None)
        return {};
    runs = withChoice(std::move(runs), choice);
    std::vector<Stop> stops;
    std::map<std::vector<Point>, std::size_t> known;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        std::vector<Point> points = runs[run].inputs;
        points.insert(points.end(), runs[run].outputs.begin(), runs[run].outputs.end());
        const auto [stop, isNew] = known.try_emplace(points, stops.size());
        if (isNew)
            stops.push_back({.points = points, .origin = runs[run].origin});
        stops[stop->second].runs.push_back(run);
    }
    std::map<std::pair<std::size_t, Point>, std::size_t> uses;
    for (const Stop& stop : stops)
        for (std::size_t channel = 0; channel < stop.points.size(); ++channel)
            ++uses[{channel, stop.points[channel]}];
    // Some programs number every function anew. A test needs a channel that stays.
    const bool tied = std::ranges::any_of(uses, [](const auto& use) { return use.second > 1; });
    if (stops.size() < 2 || (!tied && !choice.roving))
        return {};
    for (Stop& stop : stops) {
        std::vector<std::string> names;
        for (std::size_t channel = 0; channel < stop.points.size(); ++channel)
            if (uses[{channel, stop.points[channel]}] < stops.size())
                names.push_back(pointName(stop.points[channel]));
        stop.name = firstFew(names.size(), [&](std::size_t index) { return names[index]; });
        if (stop.runs.size() > 1)
            stop.origin += fmt::format(" and {} more", stop.runs.size() - 1);
    }
    return stops;
}

} // namespace pagefit
