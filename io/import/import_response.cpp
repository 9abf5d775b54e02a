#include "io/import/import_response.h"

#include "io/analysis/response_json.h"
#include "io/files/text.h"
#include "io/import/pages/roles.h"
#include "io/import/response/choosing.h"
#include "io/import/response/readers.h"
#include "io/run/adjust.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

/// One side alone is a measurement that lacks the other.
bool holdsSide(const Source& source)
{
    const auto has = [&](std::initializer_list<std::string_view> leaves) {
        return std::ranges::any_of(source.arrays, [&](const auto& array) {
            // The heading "|I|/A" ends in a unit.
            const std::vector<Channel>& columns = array->info.columns;
            const bool inUnit = columns.size() == 1 && columns[0].name.find('/') != std::string::npos &&
                                array->info.name.ends_with(columns[0].name);
            return array->info.size() > 1 && !inUnit &&
                   isAmong(lowerCase(splitScope(array->info.name).leaf), leaves);
        });
    };
    // In a table, B beside G is a susceptance.
    if (has({"a", "inputs", "outputs", "input", "output", "lhs", "rhs"}) ||
        (has({"b"}) && (source.columns.empty() || !has({"g"}))))
        return true;
    try {
        return (has({"u"}) && has({"y"})) || !findSides(source, {}).a.empty();
    } catch (const InputError&) {
        return false;
    }
}

Response readAnyResponse(const Source& source, const ArrayChoice& choice, std::vector<std::string>& notes)
{
    const bool open = choice.response.empty() && choice.axis.empty();
    if (const std::vector<SharedArray> functions = uffResponses(source); open && !functions.empty()) {
        const std::string* settings = resultSettingsIn(source);
        if (settings == nullptr)
            return readUffResponse(functions, choice, notes);
        std::vector<std::vector<Complex>> values(functions.size());
        std::ranges::transform(functions, values.begin(),
                               [](const auto& function) { return valuesOf<Complex>(*function); });
        return restoredResponse({.x = lineByLine(values)}, *settings);
    }
    if (choice.response.empty() && isAmong(choice.axis, {"", "axis"}) && choice.axisUnit.empty() &&
        holdsResult(source))
        return readResult(source, notes);
    Survey survey(source, choice.axis);
    const std::vector<Trace> traces = chooseTraces(survey, choice, notes);
    std::vector<SharedArray> functions;
    for (const Trace& trace : traces)
        if (isUffFunction(trace.first->info()) && choice.axis.empty())
            functions.push_back(trace.first->array);
    return functions.size() == traces.size() ? readUffResponse(functions, choice, notes)
                                             : readTraces(survey, traces, choice, notes);
}

/// Gains are those of the channels, as for a measurement. A loop's sensitivity has none.
void applyGainsToResponse(const ImportSettings& settings, Response& response)
{
    checkGains(settings.gainsA, response.inputs.size(), 'A');
    checkGains(settings.gainsB, response.outputs.size(), 'B');
    if (settings.gainsA.empty() && settings.gainsB.empty())
        return;
    const auto scaled = [&]<class Value>(const Shared<Value>& given) {
        std::vector<Value> values(given.begin(), given.end());
        const std::size_t inputs = response.inputs.size();
        for (std::size_t at = 0; at < values.size(); ++at) {
            const double gain =
                (settings.gainsB.empty() ? 1 : settings.gainsB[at / inputs % response.outputs.size()]) /
                (settings.gainsA.empty() ? 1 : settings.gainsA[at % inputs]);
            values[at] *= std::is_same_v<Value, Complex> ? gain : std::abs(gain);
        }
        return values;
    };
    response.x = scaled(response.x);
    response.setBands(scaled(response.standardError), scaled(response.radius));
}

} // namespace

bool holdsResponse(const Source& source, const ArrayChoice& choice)
{
    if (!choice.response.empty() || choice.parts || !choice.axisUnit.empty())
        return choice.a.empty() && choice.b.empty();
    if (!choice.a.empty() || !choice.b.empty() || holdsSide(source))
        return false;
    try {
        return !uffResponses(source).empty() || holdsResult(source) ||
               looksFinished(source, Survey(source, choice.axis));
    } catch (const ResponseError&) {
        return false;
    }
}

ImportSettings settingsOfResponse(const ImportSettings& settings)
{
    const ArrayChoice& arrays = settings.arrays;
    ImportSettings taken = settings;
    taken.arrays = {.axis = arrays.axis,
                    .layout = arrays.layout,
                    .response = arrays.response,
                    .parts = arrays.parts,
                    .axisUnit = arrays.axisUnit};
    taken.recording.reset();
    taken.pages.clear();
    return taken;
}

Input importResponse(const Source& source, const ImportSettings& settings)
{
    requireUnchanged(source);
    std::vector<std::string> notes;
    Response response;
    try {
        response = readAnyResponse(source, settings.arrays, notes);
    } catch (const ResponseError& error) {
        const std::string cause = fmt::format("{}: {}", filesText(source), error.cause());
        if (error.remedies().empty())
            throw InputError(cause);
        throw ChoiceNeeded(cause, {error.remedies().begin(), error.remedies().end()});
    }
    for (const auto& array : source.arrays)
        array->finishReading();
    notes.insert(notes.end(), source.notes.begin(), source.notes.end());
    applyGainsToResponse(settings, response);
    Batch typed;
    typed.inputs = response.inputs;
    typed.outputs = response.outputs;
    applyTypedNames(settings, typed);
    response.inputs = std::move(typed.inputs);
    response.outputs = std::move(typed.outputs);
    Input input = inputOf(std::move(response), std::move(notes));
    input.settings = settings;
    return input;
}

ResponseOffer responseOffer(const Source& source, const ArrayChoice& choice)
{
    constexpr std::array meanings{"", "frequency", "real part", "imaginary part", "magnitude", "phase"};
    ResponseOffer offer;
    Survey survey(source, {});
    std::map<std::string, std::size_t> places;
    for (const Sequence& series : survey.series()) {
        const ArrayInfo& info = series.info();
        places.emplace(series.name, offer.candidates.size());
        offer.candidates.push_back(
            {series.name, info.shape,
             info.complex ? "complex" : meanings.at(static_cast<std::size_t>(series.heading.quantity)),
             !info.complex && isVector(info)});
    }
    try {
        std::vector<std::string> notes;
        for (const Trace& trace :
             choice.response.empty() ? chooseTraces(survey, {}, notes) : survey.tracesNamed(choice.response))
            for (const Sequence* series : {trace.first, trace.second})
                if (series != nullptr && places.contains(series->name))
                    offer.chosen.push_back(places[series->name]);
    } catch (const InputError&) {
        // The user chooses.
    }
    offer.settled = holdsResponse(source) &&
                    (!offer.chosen.empty() || !uffResponses(source).empty() || holdsResult(source));
    if (!offer.settled && choice.response.empty())
        offer.chosen.clear();
    return offer;
}

} // namespace pagefit
