#include "io/analysis/response_json.h"
#include "io/import/response/readers.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace pagefit {
namespace {

/// The one array with this name, in whatever group or struct; or null.
std::shared_ptr<Array> arrayCalled(const Source& source, std::string_view leaf)
{
    Arrays found;
    std::ranges::copy_if(source.arrays, std::back_inserter(found),
                         [&](const auto& array) { return splitScope(array->info.name).leaf == leaf; });
    if (found.size() > 1)
        throw ResponseError(
            fmt::format("there is more than one response: {}. Open one at a time.", listArrays(found)));
    return found.empty() ? nullptr : found.front();
}

/// The vector whose name most plainly means frequency, or null.
SharedArray frequencyArray(const Source& source)
{
    SharedArray best;
    std::size_t bestRank = SIZE_MAX;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        const auto rank = frequencyNameRank(splitScope(info.name).leaf);
        if (rank && *rank < bestRank && !info.complex && info.size() > 1 &&
            std::ranges::max(info.shape) == info.size()) {
            best = array;
            bestRank = *rank;
        }
    }
    return best;
}

/// Applies `excited` and `status`.
void markUnusableLines(const Source& source, Response& response)
{
    const auto flagsIn = [&]<class Flag>(const std::shared_ptr<Array>& array, Flag raised) {
        std::vector<Flag> flags;
        if (array && array->info.size() == response.usable.size())
            for (const double value : valuesOf<double>(*array))
                flags.push_back(value == 0 ? Flag() : raised);
        return flags;
    };
    std::shared_ptr<Array> excited = arrayCalled(source, "excited");
    for (const SkippedItem& item : source.skipped)
        if (splitScope(item.name).leaf == "excited")
            excited = item.logical;
    response.keepSound(
        flagsIn(excited, std::uint8_t{1}),
        flagsIn(arrayCalled(source, "backward_error") ? arrayCalled(source, "status") : nullptr,
                PageStatus::Failed));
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
    const std::optional<ResponseAxes> axes = ResponseAxes::of(array->info, lines);
    if (!axes)
        throw ResponseError(fmt::format("{} does not hold a matrix for each of the {} values of {}.",
                                        listArrays({array}), lines, frequencies.info.name));
    const std::vector<Value> stored = valuesOf<Value>(*array);
    Entries<Value> entries{axes->counts[1], axes->counts[2]};
    entries.values.reserve(stored.size());
    for (std::size_t line = 0; line < lines; ++line)
        for (std::size_t output = 0; output < entries.outputs; ++output)
            for (std::size_t input = 0; input < entries.inputs; ++input)
                entries.values.push_back(stored[axes->place(line, input, output)]);
    return entries;
}

} // namespace

const std::string* resultSettingsIn(const Source& source)
{
    for (const SkippedItem& item : source.skipped)
        if (splitScope(item.name).leaf == "settings" && !item.texts.empty() &&
            (item.texts.front().find("\"pagefit_version\"") != std::string::npos ||
             arrayCalled(source, "backward_error")))
            return &item.texts.front();
    return nullptr;
}

bool holdsResult(const Source& source)
{
    const auto has = [&](std::string_view leaf) {
        return std::ranges::any_of(
            source.arrays, [&](const auto& array) { return splitScope(array->info.name).leaf == leaf; });
    };
    return frequencyArray(source) &&
           (has("X_1_1") || (has("X") && source.columns.empty() &&
                             (has("axis") || has("excited") || resultSettingsIn(source))));
}

Response readResult(const Source& source, std::vector<std::string>& notes)
{
    const SharedArray frequencies = frequencyArray(source);
    Entries<Complex> x = entriesCalled<Complex>(source, "X", *frequencies);
    const auto errors = [&](const std::string& word) {
        Entries<double> found = entriesCalled<double>(source, word, *frequencies);
        if (!found.values.empty() && found.inputs != x.inputs && !word.starts_with("sensitivity"))
            throw ResponseError(fmt::format("{} does not have the shape of the response.", word));
        return std::move(found.values);
    };
    notes.push_back(fmt::format("Read X as a finished response of {}×{}, along {}.", x.inputs, x.outputs,
                                frequencies->info.name));
    Response response =
        makeResponse(hertzOf(*frequencies, {}, notes), x.inputs, x.outputs, std::move(x.values));
    response.setBands(errors("stderr"), errors("radius"));
    markUnusableLines(source, response);
    if (const std::string* settings = resultSettingsIn(source)) {
        response = restoredResponse(std::move(response), *settings);
        if (auto loop = entriesCalled<Complex>(source, "sensitivity", *frequencies); !loop.values.empty())
            response.setSensitivity(std::move(loop.values), errors("sensitivity_stderr"),
                                    errors("sensitivity_radius"));
    } else if (!source.columns.empty()) {
        notes.emplace_back(
            "This table does not tell its method, so no window is allowed for, and its axis is "
            "taken to be in hertz.");
    }
    return response;
}

} // namespace pagefit
