#include "io/analysis/stored_method.h"
#include "io/files/text.h"
#include "io/import/response/parts.h"
#include "io/source/array_names.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

/// The count and the step in storage of the lines, the inputs and the outputs.
struct ResponseAxes {
    std::array<std::size_t, 3> counts{1, 1, 1};
    std::array<std::size_t, 3> steps{};
};

/// Two axes are lines and outputs.
std::optional<ResponseAxes> responseAxesOf(const ArrayInfo& info, std::size_t lines)
{
    const std::vector<std::size_t>& shape = info.shape;
    if (shape.empty() || shape.size() > 3 || (shape.front() != lines && shape.back() != lines))
        return {};
    const bool linesFirst =
        shape.front() == lines && (shape.back() != lines || info.habit == Layout::PagesFirst);
    ResponseAxes axes;
    std::size_t step = 1;
    for (std::size_t stored = 0; stored < shape.size(); ++stored) {
        const std::size_t axis = info.columnMajor ? stored : shape.size() - 1 - stored;
        std::size_t role = linesFirst ? axis : (axis + 1) % shape.size();
        role += role == 1 && shape.size() == 2 ? 1 : 0;
        axes.counts.at(role) = shape[axis];
        axes.steps.at(role) = step;
        step *= shape[axis];
    }
    return axes;
}

template <class Value>
std::vector<Value> inResponseOrder(const std::vector<Value>& stored, const ResponseAxes& axes)
{
    std::vector<Value> values;
    values.reserve(stored.size());
    for (std::size_t line = 0; line < axes.counts[0]; ++line)
        for (std::size_t output = 0; output < axes.counts[2]; ++output)
            for (std::size_t input = 0; input < axes.counts[1]; ++input)
                values.push_back(
                    stored[line * axes.steps[0] + input * axes.steps[1] + output * axes.steps[2]]);
    return values;
}

std::vector<double> errorsCalled(const Source& source, std::string_view leaf, const ResponseAxes& ofX)
{
    const std::shared_ptr<Array> array = arrayCalled(source, leaf);
    if (!array)
        return {};
    const std::optional<ResponseAxes> axes = responseAxesOf(array->info, ofX.counts[0]);
    if (!axes || axes->counts != ofX.counts)
        throw ResponseError(fmt::format("{} does not have the shape of the response.", listArrays({array})));
    return inResponseOrder(realValuesOf(*array), *axes);
}

/// What a result of pagefit says of its channels and its method.
void applyResultSettings(const Json& settings, Response& response)
{
    const auto channelOf = [](const Json& json) {
        return Channel{plainText(json.value("name", "")), plainText(json.value("unit", ""))};
    };
    const Json& channels = settings.at("channels");
    const Channel axis = channelOf(channels.at("axis"));
    if (axis == describeBatch({}).axisChannel)
        throw ResponseError("its pages had no frequencies. Solve them again with --axis.");
    const double unit = hertzIn(axis.unit);
    for (double& value : response.hertz)
        value *= unit;
    for (const auto& [key, side] : {std::pair{"inputs", &response.inputs}, {"outputs", &response.outputs}})
        if (channels.at(key).size() == side->size())
            std::ranges::transform(channels.at(key), side->begin(), channelOf);

    applyStoredMethod(settings, response);
}

} // namespace

std::shared_ptr<Array> responseArray(const Source& source)
{
    const std::shared_ptr<Array> frequencies = frequencyArray(source);
    if (!frequencies)
        return {};
    std::vector<std::shared_ptr<Array>> candidates;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        // The columns of a table go by their names.
        if (info.layoutKnown && !info.columns.empty())
            continue;
        if (splitScope(info.name).leaf == "X" &&
            (info.complex || splitScope(frequencies->info.name).leaf == "axis"))
            return array;
        if (info.complex && info.size() > 1)
            candidates.push_back(array);
    }
    return candidates.size() == 1 && responseAxesOf(candidates.front()->info, frequencies->info.size())
               ? candidates.front()
               : nullptr;
}

std::optional<ImportedResponse> readArrayResponse(const Source& source)
{
    std::shared_ptr<Array> x = responseArray(source);
    if (!x)
        return {};
    x = arrayCalled(source, splitScope(x->info.name).leaf);
    const std::shared_ptr<Array> frequencies = frequencyArray(source);
    const std::optional<ResponseAxes> axes = responseAxesOf(x->info, frequencies->info.size());
    if (!axes)
        throw ResponseError(fmt::format("{} does not hold a matrix for each value of {}.", listArrays({x}),
                                        listArrays({frequencies})));
    ImportedResponse imported;
    Response& response = imported.response =
        makeResponse(hertzOf(*frequencies, imported.notes), axes->counts[1], axes->counts[2],
                     inResponseOrder(valuesOf(*x), *axes), errorsCalled(source, "stderr", *axes));
    if (std::vector<double> radius = errorsCalled(source, "radius", *axes);
        !radius.empty() && !response.radius.empty())
        response.radius = std::move(radius);
    markUnusableLines(source, response);
    imported.notes.push_back(fmt::format("Read {} as a finished response of {}×{}, along {}.",
                                         listArrays({x}), axes->counts[1], axes->counts[2],
                                         frequencies->info.name));
    for (const SkippedItem& item : source.skipped) {
        if (splitScope(item.name).leaf != "settings" || !arrayCalled(source, "backward_error"))
            continue;
        try {
            applyResultSettings(Json::parse(item.texts.empty() ? std::string() : item.texts.front()),
                                response);
        } catch (const Json::exception&) {
            throw ResponseError(
                "its settings are damaged, and they tell the unit of its axis. Solve the measurement again.");
        }
    }
    return imported;
}

} // namespace pagefit
