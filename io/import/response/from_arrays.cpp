#include "io/analysis/response_json.h"
#include "io/import/response/parts.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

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

/// A matrix for each line, laid out as Response::x.
template <class Value>
struct Entries {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::vector<Value> values = {};
};

/// From the columns NAME_1_1, NAME_1_2 and so on of a table; or none.
template <class Value>
Entries<Value> entriesInColumns(const Source& source, const std::string& name, std::size_t lines)
{
    std::map<std::string_view, const Array*> columns;
    for (const auto& array : source.arrays)
        if (array->info.size() == lines)
            columns.emplace(array->info.name, array.get());
    const auto columnName = [&](std::size_t input, std::size_t output) {
        return fmt::format("{}_{}_{}", name, input + 1, output + 1);
    };
    Entries<Value> entries;
    while (columns.contains(columnName(entries.inputs, 0)))
        ++entries.inputs;
    while (columns.contains(columnName(0, entries.outputs)))
        ++entries.outputs;
    std::vector<std::vector<Value>> values;
    for (std::size_t entry = 0; entry < entries.inputs * entries.outputs; ++entry) {
        const std::string wanted = columnName(entry % entries.inputs, entry / entries.inputs);
        if (!columns.contains(wanted))
            throw ResponseError(fmt::format("its column {} is missing.", wanted));
        values.push_back(valuesOf<Value>(*columns[wanted]));
    }
    entries.values = lineByLine(values);
    return entries;
}

/// From the array of this name or else from columns; or none.
template <class Value>
Entries<Value> entriesCalled(const Source& source, const std::string& name, const Array& frequencies)
{
    const std::size_t lines = frequencies.info.size();
    const std::shared_ptr<Array> array = arrayCalled(source, name);
    if (!array || (array->info.layoutKnown && !array->info.columns.empty()))
        return entriesInColumns<Value>(source, name, lines);
    const std::optional<ResponseAxes> axes = responseAxesOf(array->info, lines);
    if (!axes)
        throw ResponseError(fmt::format("{} does not hold a matrix for each of the {} values of {}.",
                                        listArrays({array}), lines, frequencies.info.name));
    const std::vector<Value> stored = valuesOf<Value>(*array);
    Entries<Value> entries{axes->counts[1], axes->counts[2]};
    entries.values.reserve(stored.size());
    for (std::size_t line = 0; line < lines; ++line)
        for (std::size_t output = 0; output < entries.outputs; ++output)
            for (std::size_t input = 0; input < entries.inputs; ++input)
                entries.values.push_back(
                    stored[line * axes->steps[0] + input * axes->steps[1] + output * axes->steps[2]]);
    return entries;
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

std::optional<Input> readArrayResponse(const Source& source)
{
    const std::shared_ptr<Array> frequencies = frequencyArray(source);
    const std::shared_ptr<Array> array = responseArray(source);
    const std::string name(array ? splitScope(array->info.name).leaf : "X");
    Entries<Complex> x =
        frequencies ? entriesCalled<Complex>(source, name, *frequencies) : Entries<Complex>();
    if (x.values.empty())
        return {};
    const auto errors = [&](const std::string& word) {
        Entries<double> found = entriesCalled<double>(source, word, *frequencies);
        if (!found.values.empty() && found.inputs != x.inputs && !word.starts_with("sensitivity"))
            throw ResponseError(fmt::format("{} does not have the shape of the response.", word));
        return std::move(found.values);
    };
    std::vector<std::string> notes{fmt::format("Read {} as a finished response of {}×{}, along {}.",
                                               array ? listArrays({array}) : name, x.inputs, x.outputs,
                                               frequencies->info.name)};
    Response response = makeResponse(hertzOf(*frequencies, notes), x.inputs, x.outputs, std::move(x.values));
    response.setBands(errors("stderr"), errors("radius"));
    markUnusableLines(source, response);
    if (const std::string* settings = resultSettingsIn(source)) {
        response = restoredResponse(std::move(response), *settings);
        if (auto loop = entriesCalled<Complex>(source, "sensitivity", *frequencies); !loop.values.empty())
            response.setSensitivity(std::move(loop.values), errors("sensitivity_stderr"),
                                    errors("sensitivity_radius"));
    } else if (!array) {
        notes.emplace_back(
            "This table does not tell its method, so no window is allowed for, and its axis is "
            "taken to be in hertz.");
    }
    return inputOf(std::move(response), std::move(notes));
}

} // namespace pagefit
