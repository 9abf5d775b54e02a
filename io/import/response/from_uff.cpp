#include "compute/base/wording.h"
#include "io/analysis/response_json.h"
#include "io/import/response/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace pagefit {
namespace {

/// A node, and a direction without its sign.
using UffPoint = std::pair<int, int>;

struct UffEntry {
    UffPoint input;
    UffPoint output;
    double sign = 1; ///< that turns both directions positive
};

UffEntry uffEntryOf(const ArrayInfo& info)
{
    return {{info.referenceNode, std::abs(info.referenceDirection)},
            {info.node, std::abs(info.direction)},
            (info.direction < 0) == (info.referenceDirection < 0) ? 1.0 : -1.0};
}

std::string nameOfUffPoint(UffPoint point)
{
    constexpr std::array axes{"", "+X", "+Y", "+Z", "+RX", "+RY", "+RZ"};
    return fmt::format("{}{}", point.first, point.second < std::ssize(axes) ? axes.at(point.second) : "");
}

std::vector<double> uffHertz(const Source& source, const ArrayInfo& info, std::vector<std::string>& notes)
{
    for (const auto& array : source.arrays)
        if (array->info.name == info.name + ".abscissa")
            return hertzOf(*array, notes);
    if (!info.step)
        throw ResponseError(fmt::format("function {} does not state its frequencies.", info.name));
    std::vector<double> hertz(info.size());
    for (std::size_t line = 0; line < hertz.size(); ++line)
        hertz[line] = info.start + static_cast<double>(line) * *info.step;
    return hertz;
}

/// Undoes responseUnit() and, for pagefit's own files, the label "X(1,2) output / input".
void nameUffChannels(const ArrayInfo& info, Channel& input, Channel& output)
{
    const auto bare = [](std::string_view unit) {
        return std::string(unit.starts_with('(') && unit.ends_with(')') ? unit.substr(1, unit.size() - 2)
                                                                        : unit);
    };
    const std::string& unit = info.unit;
    const std::size_t stroke = unit.find('/', unit.starts_with('(') ? unit.find(')') : 0);
    output.unit = bare(unit.substr(0, stroke));
    input.unit = stroke == std::string::npos ? "" : bare(unit.substr(stroke + 1));
    const std::size_t start = info.label.find(") ");
    const std::size_t between = info.label.find(" / ", start);
    if (info.label.starts_with("X(") && between != std::string::npos && between > start + 1) {
        output.name = info.label.substr(start + 2, between - start - 2);
        input.name = info.label.substr(between + 3);
    }
}

} // namespace

std::vector<std::shared_ptr<Array>> uffResponses(const Source& source)
{
    std::vector<std::shared_ptr<Array>> found;
    std::ranges::copy_if(source.arrays, std::back_inserter(found), [](const auto& array) {
        const ArrayInfo& info = array->info;
        return info.spectrum && info.complex &&
               (info.functionType == 0 || info.functionType == responseFunction ||
                info.functionType == transmissibilityFunction);
    });
    return found;
}

std::optional<Input> readUffResponse(const Source& source)
{
    const std::vector<std::shared_ptr<Array>> functions = uffResponses(source);
    if (functions.empty())
        return {};
    std::vector<std::string> notes;
    const std::vector<double> hertz = uffHertz(source, functions.front()->info, notes);
    if (const std::string* settings = resultSettingsIn(source)) {
        std::vector<std::vector<Complex>> values(functions.size());
        std::ranges::transform(functions, values.begin(),
                               [](const auto& function) { return valuesOf<Complex>(*function); });
        return inputOf(restoredResponse({.x = lineByLine(values)}, *settings));
    }
    std::vector<UffEntry> entries;
    entries.reserve(functions.size());
    for (const auto& function : functions)
        entries.push_back(uffEntryOf(function->info));
    if (entries.size() > 1 && std::ranges::all_of(entries, [&](const UffEntry& entry) {
            return entry.input == entries.front().input && entry.output == UffPoint();
        })) {
        notes.emplace_back("The functions name no points, so each is taken as an output of its own.");
        for (std::size_t index = 0; index < entries.size(); ++index)
            entries[index].output.first = static_cast<int>(index) + 1;
    }
    std::map<UffPoint, std::size_t> inputs;
    std::map<UffPoint, std::size_t> outputs;
    for (const UffEntry& entry : entries) {
        inputs.try_emplace(entry.input);
        outputs.try_emplace(entry.output);
    }
    const std::size_t size = inputs.size() * outputs.size();
    if (size > 16 * functions.size())
        throw ResponseError(
            fmt::format("its {} responses join {} inputs and {} outputs, so they make no matrix. Export "
                        "those of the same references.",
                        functions.size(), inputs.size(), outputs.size()));
    std::vector<Complex> x(hertz.size() * size, {NAN, NAN});
    Response response = makeResponse(hertz, inputs.size(), outputs.size(), x);
    for (const auto& [points, channels] :
         {std::pair{&inputs, &response.inputs}, {&outputs, &response.outputs}})
        for (std::size_t index = 0; auto& [point, place] : *points)
            (*channels)[place = index++] = {nameOfUffPoint(point), {}, point.first, point.second};

    std::vector<const ArrayInfo*> holders(size);
    for (std::size_t index = 0; index < functions.size(); ++index) {
        const ArrayInfo& info = functions[index]->info;
        const std::size_t input = inputs[entries[index].input];
        const std::size_t output = outputs[entries[index].output];
        if (const ArrayInfo* other = std::exchange(holders[response.entry(0, input, output)], &info))
            throw ResponseError(fmt::format(
                "functions {} and {} are both the response of {} to {}. Export one for each.", other->name,
                info.name, response.outputs[output].name, response.inputs[input].name));
        if (uffHertz(source, info, notes) != hertz)
            throw ResponseError(
                fmt::format("functions {} and {} lie on different frequencies. Export them apart.",
                            functions.front()->info.name, info.name));
        const std::vector<Complex> values = valuesOf<Complex>(*functions[index]);
        for (std::size_t line = 0; line < hertz.size(); ++line)
            x[response.entry(line, input, output)] = entries[index].sign * values[line];
        nameUffChannels(info, response.inputs[input], response.outputs[output]);
    }
    response.x = std::move(x);
    notes.push_back(
        fmt::format("Read {} as a finished response of {}×{}. UFF tells neither the noise nor which "
                    "lines were excited, so all lines count unless a band is set.",
                    counted(functions.size(), "function"), inputs.size(), outputs.size()));
    return inputOf(std::move(response), std::move(notes));
}

} // namespace pagefit
