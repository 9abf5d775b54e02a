#include "compute/base/wording.h"
#include "compute/response/bands.h"
#include "compute/response/units.h"
#include "io/analysis/setting_names.h"
#include "io/files/text.h"
#include "io/import/response/readers.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace pagefit {
namespace {

constexpr double radiansInDegree = std::numbers::pi / 180;

struct TraceValues {
    std::vector<Complex> values; ///< in the order of storage
    std::string unit;
};

Remedy takeParts(Parts parts)
{
    constexpr std::array labels{"real and imaginary parts", "the real part and minus the imaginary part",
                                "a ratio and degrees",      "a ratio and radians",
                                "decibels and degrees",     "decibels and radians"};
    return {fmt::format("Read them as {}", labels.at(static_cast<std::size_t>(parts))),
            {{"parts", settingName(parts)}}};
}

double signOfPart(const Heading& own, const Heading& partner)
{
    return own.minusOnPart || (own.minus && !partner.minus) ? -1 : 1;
}

/// Brackets that both parts share hold a name: "Magnitude (CH1)" and "Phase (CH1)".
std::string unitOfPart(const Heading& own, const Heading& partner)
{
    const bool shared =
        own.unit == partner.unit || std::ranges::count(partner.words, lowerCase(own.unit)) > 0;
    return shared && !own.decibels && !radiansIn(own.unit) ? std::string() : own.unit;
}

/// Without a unit, the range decides where it can.
std::optional<double> radiansInPhase(const std::string& unit, std::span<const double> phases)
{
    if (!unit.empty())
        return radiansIn(unit);
    constexpr double halfTurn = 3.2;
    constexpr double nearQuarterTurn = 80;
    double greatest = 0;
    for (const double phase : phases)
        greatest = std::fmax(greatest, std::abs(phase));
    return greatest <= halfTurn          ? std::optional(1.0)
           : greatest >= nearQuarterTurn ? std::optional(radiansInDegree)
                                         : std::nullopt;
}

[[noreturn]] void askForPolarUnits(const Trace& trace, std::optional<bool> decibels,
                                   std::optional<double> radians)
{
    const Sequence& doubtful = radians ? *trace.first : *trace.second;
    const std::string& unit = doubtful.heading.unit;
    std::vector<Remedy> remedies;
    for (const auto& [parts, inDecibels, angle] : {std::tuple{Parts::RatioDeg, false, radiansInDegree},
                                                   {Parts::RatioRad, false, 1},
                                                   {Parts::DbDeg, true, radiansInDegree},
                                                   {Parts::DbRad, true, 1}})
        if (decibels.value_or(inDecibels) == inDecibels && radians.value_or(angle) == angle)
            remedies.push_back(takeParts(parts));
    throw ResponseError(
        unit.empty() ? doubtful.name + " may be in degrees or in radians. Add (deg) or (rad) to its name."
        : radians && isLinearUnit(unit)
            ? fmt::format("{} has the unit '{}', but negative values, as decibels have.", doubtful.name, unit)
            : fmt::format("{} has the unit '{}', which pagefit does not know.", doubtful.name, unit),
        remedies);
}

TraceValues polarValues(const Trace& trace, std::optional<Parts> parts, std::vector<std::string>& notes)
{
    const Heading& size = trace.first->heading;
    const Heading& angle = trace.second->heading;
    const std::vector<double> magnitudes = valuesOf<double>(*trace.first->array);
    const std::vector<double> phases = valuesOf<double>(*trace.second->array);
    std::string unit = unitOfPart(size, angle);
    std::optional<bool> decibels = parts == Parts::DbDeg || parts == Parts::DbRad;
    std::optional<double> radians = parts == Parts::RatioDeg || parts == Parts::DbDeg ? radiansInDegree : 1;
    if (!parts) {
        const bool negative = std::ranges::any_of(magnitudes, [](double value) { return value < 0; });
        decibels = size.decibels || (unit.empty() && negative);
        if (!*decibels && (negative || !(unit == "%" || isLinearUnit(unit))))
            decibels.reset();
        radians = radiansInPhase(unitOfPart(angle, size), phases);
        if (!decibels || !radians)
            askForPolarUnits(trace, decibels, radians);
        if (!size.decibels && unit.empty())
            notes.push_back(fmt::format("{} was read {}.", trace.first->name,
                                        negative ? "in decibels, since it has negative values"
                                                 : "as a ratio. If it is in decibels, add (dB) to its name"));
        if (unitOfPart(angle, size).empty())
            notes.push_back(fmt::format("By its range, {} is in {}.", trace.second->name,
                                        *radians == 1 ? "radians" : "degrees"));
    }
    const double scale = *decibels ? signOfPart(size, angle) : unit == "%" ? 0.01 : 1;
    const double turn = *radians * signOfPart(angle, size);
    constexpr std::string_view reference = "dB re 1 ";
    TraceValues read{.unit = unit.starts_with(reference) ? unit.substr(reference.size())
                             : *decibels || unit == "%"  ? ""
                                                         : unit};
    for (std::size_t at = 0; at < phases.size(); ++at)
        read.values.push_back((*decibels ? fromDecibels(scale * magnitudes[at]) : scale * magnitudes[at]) *
                              std::exp(Complex(0, turn * phases[at])));
    return read;
}

/// Some programs store minus the imaginary part under its plain name. A phase beside it shows that.
void requireSignOfPhase(const Survey& survey, const Trace& trace, std::span<const Complex> values)
{
    for (const Sequence& phase : survey.series()) {
        const Heading& heading = phase.heading;
        const bool belongs = heading.words == trace.first->heading.words ||
                             (heading.words.empty() && trace.standing == Standing::Named);
        const std::optional<double> radians = radiansIn(heading.unit);
        if (heading.quantity != Quantity::Phase || !belongs || !radians || phase.info().complex ||
            phase.scope != trace.first->scope || phase.axis != trace.first->axis ||
            phase.info().shape != trace.first->info().shape)
            continue;
        std::vector<double> phases;
        try {
            phases = valuesOf<double>(*phase.array);
        } catch (const InputError&) {
            continue;
        }
        std::array<double, 2> misses{};
        for (std::size_t at = 0; at < phases.size(); ++at)
            if (const Complex turn = std::exp(Complex(0, *radians * signOfPart(heading, {}) * phases[at]));
                std::isfinite(std::abs(values[at] * turn)) && values[at] != 0.0) {
                misses[0] += std::abs(std::arg(values[at] * std::conj(turn)));
                misses[1] += std::abs(std::arg(values[at] * turn));
            }
        if (10 * misses[1] < misses[0])
            throw ResponseError(
                fmt::format("{} and {} have opposite signs, so one of them is not what its name says.",
                            trace.second->name, phase.name),
                {takeParts(Parts::RealMinusImag), takeParts(Parts::RealImag)});
        return;
    }
}

TraceValues cartesianValues(const Trace& trace, std::optional<Parts> parts)
{
    const Heading& real = trace.first->heading;
    const Heading& imaginary = trace.second->heading;
    if (!parts && (real.decibels || imaginary.decibels))
        throw ResponseError(
            fmt::format("{} and {} are parts in decibels, which lose their signs. Export them as they are.",
                        trace.first->name, trace.second->name));
    const std::optional<double> factor = conversion(imaginary.unit, real.unit);
    const double re = parts ? 1 : signOfPart(real, imaginary);
    const double im = factor.value_or(1) * (!parts                          ? signOfPart(imaginary, real)
                                            : parts == Parts::RealMinusImag ? -1
                                                                            : 1);
    TraceValues read{valuesOf<Complex>(*trace.first->array), factor ? real.unit : ""};
    std::ranges::transform(
        read.values, valuesOf<double>(*trace.second->array), read.values.begin(),
        [&](Complex first, double second) { return Complex(re * first.real(), im * second); });
    return read;
}

TraceValues valuesOfTrace(const Survey& survey, const Trace& trace, std::optional<Parts> parts,
                          std::vector<std::string>& notes)
{
    if (trace.second == nullptr)
        return {valuesOf<Complex>(*trace.first->array),
                trace.first->info().table ? trace.first->heading.unit : trace.first->info().unit};
    if (parts ? parts > Parts::RealMinusImag : trace.isPolar())
        return polarValues(trace, parts, notes);
    TraceValues read = cartesianValues(trace, parts);
    if (!parts)
        requireSignOfPhase(survey, trace, read.values);
    return read;
}

/// The lines that have a frequency. Several sweeps are sorted into one.
std::vector<std::size_t> linesToKeep(std::span<const double> hertz, const ArrayInfo& axis,
                                     std::vector<std::string>& notes)
{
    // Potentiostats write 0 Hz on the lines of their steps at direct current.
    const bool manyZeros = std::ranges::count(hertz, 0.0) > 1;
    std::vector<std::size_t> lines;
    std::set<std::size_t> lost;
    for (std::size_t line = 0; line < hertz.size(); ++line) {
        if (std::isfinite(hertz[line]) && (hertz[line] > 0 || (hertz[line] == 0 && !manyZeros)))
            lines.push_back(line);
        else
            lost.insert(line);
    }
    if (lines.size() < 2)
        throw ResponseError(fmt::format("{} holds fewer than two frequencies.", axis.name));
    if (!lost.empty())
        notes.push_back(
            fmt::format("Left out, for want of a usable frequency: {} of the data, from number {}.",
                        counted(lost.size(), "line"), *lost.begin() + 1));
    const auto at = [&](std::size_t line) { return hertz[line]; };
    if (!std::ranges::is_sorted(lines, std::greater(), at))
        std::ranges::stable_sort(lines, {}, at);
    if (std::ranges::adjacent_find(lines, {}, at) != lines.end())
        notes.emplace_back("Some frequencies come more than once. Each counts as a line of its own.");
    return lines;
}

/// The outputs of a response, each with its values for every line and input.
template <class Value>
void appendOutputs(std::vector<std::vector<Value>>& outputs, const std::vector<Value>& stored,
                   const ResponseAxes& axes, std::span<const std::size_t> lines)
{
    for (std::size_t entry = 0; entry < axes.counts[1] * axes.counts[2]; ++entry) {
        std::vector<Value>& column = outputs.emplace_back();
        column.reserve(lines.size());
        for (const std::size_t line : lines)
            column.push_back(stored[axes.place(line, entry % axes.counts[1], entry / axes.counts[1])]);
    }
}

ResponseAxes axesOfTrace(const Trace& trace, std::size_t lines, std::optional<Layout> layout)
{
    ArrayInfo info{.shape = trace.first->info().shape,
                   .columnMajor = trace.first->info().columnMajor,
                   .habit = trace.first->info().habit};
    // MATLAB's bode() gives a row for each output.
    info.outputsFirst = trace.first->info().outputsFirst ||
                        (trace.isPolar() && info.shape.back() == lines && info.columnMajor);
    const std::optional<ResponseAxes> axes = ResponseAxes::of(info, lines, layout);
    if (!axes || (trace.second != nullptr && trace.second->info().columnMajor != info.columnMajor &&
                  axes->counts[1] * axes->counts[2] > 1))
        throw ResponseError(fmt::format("{} ({}) does not hold a matrix for each of its {} frequencies.",
                                        trace.name(), sizesText(info.shape), lines));
    return *axes;
}

std::vector<double> errorsBeside(const Survey& survey, const Trace& trace, std::string_view name,
                                 const ResponseAxes& axes, std::span<const std::size_t> lines)
{
    std::vector<std::vector<double>> columns;
    for (const Sequence& series : survey.series())
        if (columns.empty() && series.heading.title == name && series.heading.quantity == Quantity::Unknown &&
            series.scope == trace.first->scope) {
            if (series.info().size() != trace.first->info().size())
                throw ResponseError(fmt::format("{} does not have the shape of the response.", name));
            appendOutputs(columns, valuesOf<double>(*series.array), axes, lines);
        }
    return lineByLine(columns);
}

void addOutputsOfTrace(const Trace& trace, std::size_t count, bool alone, std::vector<Channel>& outputs)
{
    const std::vector<Channel>& given = trace.first->info().columns;
    const std::string title = trace.title();
    for (std::size_t index = 0; index < count; ++index) {
        Channel& output = outputs.emplace_back(
            given.size() == count && !trace.first->info().table ? given[index] : Channel());
        if (output.name.empty() && (!alone || (count == 1 && trace.first->info().table)) && !title.empty())
            output.name = count > 1 ? fmt::format("{}[{}]", title, index + 1) : title;
        if (output.name.empty() || std::ranges::count(outputs, output.name, &Channel::name) > 1)
            output.name = fmt::format("B{}", outputs.size());
    }
}

} // namespace

Response readTraces(const Survey& survey, std::span<const Trace> traces, const ArrayChoice& choice,
                    std::vector<std::string>& notes)
{
    const Trace& first = traces.front();
    const Array& axis = *first.first->axis;
    const std::vector<double> stored = hertzOf(axis, choice.axisUnit, notes);
    const std::vector<std::size_t> lines = linesToKeep(stored, axis.info, notes);
    const ResponseAxes shape = axesOfTrace(first, stored.size(), choice.layout);
    std::vector<Channel> inputs = first.first->info().inputs;
    inputs.resize(shape.counts[1]);
    std::vector<Channel> outputs;
    std::vector<std::string> unitOfOutputs;
    std::vector<std::vector<Complex>> columns;
    CommonUnits units;
    for (const Trace& trace : traces) {
        const ResponseAxes axes = axesOfTrace(trace, trace.first->axis->info.size(), choice.layout);
        if (axes.counts[1] != shape.counts[1] ||
            (trace.first->axis.get() != &axis &&
             hertzOf(*trace.first->axis, choice.axisUnit, notes) != stored))
            throw ResponseError(
                fmt::format("{} and {} differ in their frequencies or inputs.", first.name(), trace.name()),
                {{"Read the first", {{"response", first.name()}}},
                 {"Read the other", {{"response", trace.name()}}}});
        if (std::max(inputs.size(), outputs.size() + axes.counts[2]) > maxColumns)
            throw ResponseError(
                fmt::format("a response has at most {} inputs, and as many outputs.", maxColumns));
        TraceValues read = valuesOfTrace(survey, trace, choice.parts, notes);
        if (const double factor = units.convert(read.unit, notes); factor != 1)
            for (Complex& value : read.values)
                value *= factor;
        appendOutputs(columns, read.values, axes, lines);
        // An analyser writes each trace in full, though it shows the same measurement or none.
        if (const std::vector<Complex>& last = columns.back();
            choice.response.empty() && !outputs.empty() && axes.counts[1] * axes.counts[2] == 1 &&
            (last == columns.front() || std::ranges::count(last, Complex()) == std::ssize(last))) {
            notes.push_back(
                fmt::format("{} is left out, since it is zero or repeats the first response.", trace.name()));
            columns.pop_back();
            continue;
        }
        addOutputsOfTrace(trace, axes.counts[2], traces.size() == 1, outputs);
        unitOfOutputs.resize(outputs.size(), read.unit);
    }
    std::vector<double> hertz(lines.size());
    std::ranges::transform(lines, hertz.begin(), [&](std::size_t line) { return stored[line]; });
    Response response = makeResponse(std::move(hertz), inputs.size(), outputs.size(), lineByLine(columns));
    if (traces.size() == 1)
        response.setBands(errorsBeside(survey, first, "stderr", shape, lines),
                          errorsBeside(survey, first, "radius", shape, lines));

    std::set<std::string> inputUnits;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        Channel input;
        if (!unitOfOutputs[index].empty())
            splitResponseUnit(unitOfOutputs[index], input, outputs[index]);
        inputUnits.insert(input.unit);
    }
    for (std::size_t index = 0; index < outputs.size() && inputUnits.size() > 1; ++index)
        outputs[index].unit = unitOfOutputs[index];
    for (std::size_t index = 0; index < inputs.size(); ++index)
        response.inputs[index] = {
            inputs[index].name.empty() ? response.inputs[index].name : inputs[index].name,
            inputs[index].unit.empty() && inputUnits.size() == 1 ? *inputUnits.begin() : inputs[index].unit};
    response.outputs = std::move(outputs);
    notes.insert(notes.begin(), fmt::format("Read {} as a finished response of {}×{}, along {}.",
                                            firstFew(traces.size(),
                                                     [&](std::size_t index) {
                                                         const Trace& trace = traces[index];
                                                         return trace.first->name +
                                                                (trace.second != nullptr
                                                                     ? " with " + trace.second->name
                                                                     : "");
                                                     }),
                                            inputs.size(), response.outputs.size(), axis.info.name));
    return response;
}

} // namespace pagefit
