#include "compute/base/wording.h"
#include "io/import/response/readers.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace pagefit {
namespace {

/// A node, a direction without its sign, and an entity.
using UffPoint = std::tuple<int, int, std::string>;

struct UffEntry {
    UffPoint input;
    UffPoint output;
    double sign = 1; ///< that turns both directions positive
};

std::vector<UffEntry> uffEntriesOf(std::span<const SharedArray> functions)
{
    std::vector<UffEntry> entries;
    for (const SharedArray& function : functions) {
        const ArrayInfo& info = function->info;
        entries.push_back({{info.referenceNode, std::abs(info.referenceDirection), info.referenceEntity},
                           {info.node, std::abs(info.direction), info.entity},
                           (info.direction < 0) == (info.referenceDirection < 0) ? 1.0 : -1.0});
    }
    return entries;
}

/// Numbers the points, and names each with its entity where its node and direction come twice.
std::vector<Channel> channelsOfUffPoints(std::map<UffPoint, std::size_t>& points)
{
    constexpr std::array axes{"", "+X", "+Y", "+Z", "+RX", "+RY", "+RZ"};
    std::map<std::pair<int, int>, int> entities;
    for (const auto& [point, place] : points)
        ++entities[{std::get<0>(point), std::get<1>(point)}];
    std::vector<Channel> channels;
    for (auto& [point, place] : points) {
        const auto& [node, direction, entity] = point;
        place = channels.size();
        const bool shared = entities[{node, direction}] > 1 && !entity.empty();
        channels.push_back({fmt::format("{}{}{}", shared ? entity + ':' : "", node,
                                        direction < std::ssize(axes) ? axes.at(direction) : ""),
                            {},
                            node,
                            direction});
    }
    return channels;
}

/// Undoes the label "X(1,2) output / input" of pagefit's own files.
void nameUffChannels(const std::string& label, Channel& input, Channel& output)
{
    const std::size_t start = label.find(") ");
    const std::size_t between = label.find(" / ", start);
    if (label.starts_with("X(") && between != std::string::npos && between > start + 1) {
        output.name = label.substr(start + 2, between - start - 2);
        input.name = label.substr(between + 3);
    }
}

[[noreturn]] void askWhichFunctions(const std::string& cause, const ArrayInfo& first, const ArrayInfo& second)
{
    throw ResponseError(cause, {{"Name those to read, with commas between", {{"response", first.name}}},
                                {"Read the other", {{"response", second.name}}}});
}

/// Where points do not tell the functions apart, and nothing speaks against it, their places do.
void tellUffEntriesApart(std::vector<UffEntry>& entries, bool chosen, std::vector<std::string>& notes)
{
    std::set<std::pair<UffPoint, UffPoint>> distinct;
    for (const UffEntry& entry : entries)
        distinct.emplace(entry.input, entry.output);
    if (distinct.size() == entries.size() ||
        !(chosen || (distinct.size() == 1 && std::get<0>(entries[0].output) == 0 &&
                     std::get<1>(entries[0].output) == 0)))
        return;
    notes.emplace_back("The functions name no points of their own, so each is taken as an output.");
    for (std::size_t index = 0; index < entries.size(); ++index) {
        entries[index].input = entries.front().input;
        entries[index].output = {static_cast<int>(index) + 1, 0, ""};
    }
}

} // namespace

bool isUffFunction(const ArrayInfo& info)
{
    return info.spectrum && info.complex && nameWithinFile(info).starts_with('#');
}

std::vector<SharedArray> uffResponses(const Source& source)
{
    std::vector<SharedArray> found;
    std::ranges::copy_if(source.arrays, std::back_inserter(found), [](const auto& array) {
        const int type = array->info.functionType;
        return isUffFunction(array->info) &&
               (type == 0 || type == responseFunction || type == transmissibilityFunction);
    });
    return found;
}

Response readUffResponse(std::span<const SharedArray> functions, const ArrayChoice& choice,
                         std::vector<std::string>& notes)
{
    const auto hertzOfFunction = [&](const ArrayInfo& info) {
        const SharedArray axis = ownAxisOf(info);
        if (!axis)
            throw ResponseError(fmt::format("function {} does not state its frequencies.", info.name));
        return hertzOf(*axis, choice.axisUnit, notes);
    };
    const ArrayInfo& first = functions.front()->info;
    const std::vector<double> hertz = hertzOfFunction(first);
    std::vector<UffEntry> entries = uffEntriesOf(functions);
    tellUffEntriesApart(entries, !choice.response.empty(), notes);
    std::map<UffPoint, std::size_t> inputs;
    std::map<UffPoint, std::size_t> outputs;
    for (const UffEntry& entry : entries) {
        inputs.try_emplace(entry.input);
        outputs.try_emplace(entry.output);
    }
    const std::size_t size = inputs.size() * outputs.size();
    if (size > 16 * functions.size())
        askWhichFunctions(
            fmt::format("its {} responses join {} inputs and {} outputs, so they make no matrix.",
                        functions.size(), inputs.size(), outputs.size()),
            first, functions.back()->info);
    for (const SharedArray& function : functions)
        // A step is printed to six digits, in whatever unit.
        if (!std::ranges::equal(hertzOfFunction(function->info), hertz,
                                [](double x, double y) { return !(std::abs(x - y) > 1e-5 * std::abs(y)); }))
            askWhichFunctions(fmt::format("functions {} and {} lie on different frequencies.", first.name,
                                          function->info.name),
                              first, function->info);
    std::vector<Complex> x(hertz.size() * size, {NAN, NAN});
    Response response = makeResponse(hertz, inputs.size(), outputs.size(), x);
    response.inputs = channelsOfUffPoints(inputs);
    response.outputs = channelsOfUffPoints(outputs);

    std::vector<const ArrayInfo*> holders(size);
    CommonUnits units;
    for (std::size_t index = 0; index < functions.size(); ++index) {
        const ArrayInfo& info = functions[index]->info;
        const std::size_t input = inputs[entries[index].input];
        const std::size_t output = outputs[entries[index].output];
        if (const ArrayInfo* other = std::exchange(holders[response.entry(0, input, output)], &info))
            askWhichFunctions(fmt::format("functions {} and {} are both the response of {} to {}.",
                                          other->name, info.name, response.outputs[output].name,
                                          response.inputs[input].name),
                              *other, info);
        std::string unit = info.unit;
        const double factor = entries[index].sign * units.convert(unit, notes);
        const std::vector<Complex> values = valuesOf<Complex>(*functions[index]);
        for (std::size_t line = 0; line < hertz.size(); ++line)
            x[response.entry(line, input, output)] = factor * values[line];
        splitResponseUnit(unit, response.inputs[input], response.outputs[output]);
        nameUffChannels(info.label, response.inputs[input], response.outputs[output]);
    }
    response.x = std::move(x);
    notes.push_back(
        fmt::format("Read {} as a finished response of {}×{}. UFF tells neither the noise nor which "
                    "lines were excited, so all lines count unless a band is set.",
                    counted(functions.size(), "function"), inputs.size(), outputs.size()));
    return response;
}

} // namespace pagefit
