#include "io/import/response/parts.h"

#include "compute/response/units.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/source/array_names.h"
#include "io/source/headings.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {

std::optional<ResponseAxes> ResponseAxes::of(const ArrayInfo& info, std::size_t lines,
                                             std::optional<Layout> layout)
{
    const std::vector<std::size_t>& shape = info.shape;
    if (shape.empty() || shape.size() > 3 || (shape.front() != lines && shape.back() != lines))
        return {};
    const bool linesFirst = shape.front() == lines &&
                            (shape.back() != lines || layout.value_or(info.habit) == Layout::PagesFirst);
    ResponseAxes axes;
    std::size_t step = 1;
    for (std::size_t stored = 0; stored < shape.size(); ++stored) {
        const std::size_t axis = info.columnMajor ? stored : shape.size() - 1 - stored;
        std::size_t role = linesFirst ? axis : (axis + 1) % shape.size();
        if (role != 0 && (shape.size() == 2 || info.outputsFirst))
            role = 3 - role;
        axes.counts.at(role) = shape[axis];
        axes.steps.at(role) = step;
        step *= shape[axis];
    }
    return axes;
}

SharedArray ownAxisOf(const ArrayInfo& info)
{
    if (!info.spectrum || !info.step || info.shape.empty())
        return info.spectrum ? info.times : nullptr;
    const std::size_t lines = !info.layoutKnown                  ? std::ranges::max(info.shape)
                              : info.habit == Layout::PagesFirst ? info.shape.front()
                                                                 : info.shape.back();
    const double hertz = hertzIn(info.stepUnit).value_or(1);
    return makeArray({.name = "the axis of " + info.name,
                      .shape = {lines},
                      .unit = info.stepUnit.empty() ? "Hz" : info.stepUnit},
                     [start = info.start / hertz, step = *info.step / hertz](std::size_t line, auto values) {
                         for (auto& value : values)
                             value = start + static_cast<double>(line++) * step;
                     });
}

std::vector<double> hertzOf(const Array& frequencies, const std::string& typedUnit,
                            std::vector<std::string>& notes)
{
    const ArrayInfo& info = frequencies.info;
    const Heading heading = readHeading(info.table ? info.label : lastNamePart(info.name), info.unit);
    const auto says = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::find_first_of(heading.words, words) != heading.words.end();
    };
    std::string unit = typedUnit.empty() ? heading.unit : typedUnit;
    if (unit.empty() && says({"omega", "ω", "angular"})) {
        unit = "rad/s";
        notes.push_back(fmt::format("By its name, {} is in rad/s.", info.name));
    }
    const std::optional<double> factor = unit.empty() && says({"w", "log"}) ? std::nullopt : hertzIn(unit);
    if (!factor)
        throw ResponseError(
            unit.empty() ? info.name + " does not state its unit."
                         : fmt::format("{} is in '{}', which is no unit of frequency that pagefit knows.",
                                       info.name, unit),
            {{"If it is in hertz, say so", {{"axis-unit", "Hz"}}},
             {"If it is in radians a second, say so", {{"axis-unit", "rad/s"}}}});
    std::vector<double> values = valuesOf<double>(frequencies);
    for (double& value : values)
        value *= *factor;
    return values;
}

double CommonUnits::convert(std::string& unit, std::vector<std::string>& notes)
{
    if (unit.empty() || std::ranges::count(m_taken, unit) > 0)
        return 1;
    for (const std::string& taken : m_taken)
        if (const std::optional<double> factor = conversion(unit, taken)) {
            if (const std::string note = fmt::format("Entries in {} are converted to {}.", unit, taken);
                *factor != 1 && std::ranges::count(notes, note) == 0)
                notes.push_back(note);
            unit = taken;
            return *factor;
        }
    m_taken.push_back(unit);
    return 1;
}

void splitResponseUnit(std::string_view unit, Channel& input, Channel& output)
{
    const auto bare = [](std::string_view part) {
        return std::string(part.starts_with('(') && part.ends_with(')') ? part.substr(1, part.size() - 2)
                                                                        : part);
    };
    std::size_t stroke = unit.ends_with(')') ? unit.rfind("/(") : unit.rfind('/');
    if (stroke != std::string_view::npos && !unit.ends_with(')') &&
        isAmong(unit.substr(stroke + 1), {"s2", "s^2", "s²"}))
        stroke = std::string_view::npos;
    output.unit = bare(unit.substr(0, stroke));
    input.unit = stroke == std::string_view::npos ? "" : bare(unit.substr(stroke + 1));
}

} // namespace pagefit
