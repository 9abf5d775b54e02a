#include "io/formats/objects/classes.h"

#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/source/time_units.h"

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// Along a path such as "TimeInfo.Units", in any case. What is missing is an empty variable.
const Variable& propertyAt(const Variable& object, std::string_view path)
{
    static const Variable none = skippedVariable("empty");
    const Variable* found = &object;
    for (const std::string_view name : splitAt(path, '.')) {
        const auto field = static_cast<std::size_t>(
            std::ranges::find(found->fields, lowerCase(name), lowerCase) - found->fields.begin());
        if (field >= std::min(found->fields.size(), found->children.size()))
            return none;
        found = &found->children[field];
    }
    return *found;
}

std::string textOfProperty(const Variable& property, const char* otherwise = "")
{
    return property.texts.empty() || property.texts[0].empty() ? otherwise : plainText(property.texts[0]);
}

/// NaN where it is no number.
double numberOfProperty(const Variable& property)
{
    double number = NAN;
    if (property.array && property.array->info.size() == 1)
        property.array->readReal(0, {&number, 1});
    return number;
}

void addField(Variable& shown, const std::string& name, const Variable& value)
{
    if (value.kind == Variable::Kind::Skipped && value.texts.empty() && value.objectClass.empty())
        return;
    shown.fields.push_back(name);
    shown.children.push_back(value);
}

/// A duration in seconds, and dates in seconds since the first. Both are stored in milliseconds.
Variable secondsOf(const Variable& stored)
{
    const bool dates = stored.objectClass == "datetime";
    const std::shared_ptr<Array> millis = propertyAt(stored, dates ? "data" : "millis").array;
    if (!millis || (dates && millis->info.size() == 1))
        return {.reason = "it is a single date, or empty"};
    double first = 0;
    if (dates)
        millis->readReal(0, {&first, 1});
    ArrayInfo info = describeVariable({}, millis->info.shape);
    info.type = "float64";
    info.unit = std::string("s");
    info.holdsTimes = dates;
    return numericVariable(makeArray(std::move(info),
                                     [millis, first](std::size_t at, auto values) {
                                         readValues(*millis, at, values);
                                         for (auto& value : values)
                                             value = (std::real(value) - first) / 1000;
                                     },
                                     {millis}));
}

/// Exactly even times become a step. Others are linked, and judged when they are used.
void setTimes(ArrayInfo& info, const std::shared_ptr<Array>& times)
{
    const std::optional<double> unit = secondsIn(times->info.unit);
    std::vector<double> stamps(times->info.size());
    times->readReal(0, stamps);
    times->info.holdsTimes = true;
    const double step =
        (stamps.back() - stamps.front()) / static_cast<double>(std::max<std::size_t>(stamps.size(), 2) - 1);
    bool even = unit && step > 0;
    for (std::size_t at = 0; even && at < stamps.size(); ++at)
        even = std::abs(stamps[at] - stamps.front() - step * static_cast<double>(at)) <= 1e-6 * step;
    if (even) {
        info.step = step * *unit;
        info.start = stamps.front() * *unit;
    } else {
        info.times = times;
    }
}

/// Whatever unit an frd shows, it stores radians for each unit of time, unless its data name another.
Variable frdAsShown(const Variable& stored)
{
    Variable shown{.kind = Variable::Kind::Struct};
    for (const auto& [name, path] : {std::pair{"ResponseData", "Data.Response"},
                                     {"Frequency", "Data.Frequency"},
                                     {"Ts", "Data.Ts"},
                                     {"InputDelay", "Data.Delay.Input"},
                                     {"OutputDelay", "Data.Delay.Output"},
                                     {"IODelay", "Data.Delay.IO"}})
        addField(shown, name, propertyAt(stored, path));
    if (shown.fields.empty() || shown.fields[0] != "ResponseData")
        return {.reason = "it is not one response. Save what frdata(...) gives"};
    addField(shown, "FrequencyUnit",
             textVariable({textOfProperty(propertyAt(stored, "Data.FreqUnits"), "rad/TimeUnit")}));
    for (const char* name : {"TimeUnit", "InputName", "InputUnit", "OutputName", "OutputUnit"})
        addField(shown, name, propertyAt(stored, name));
    return shown;
}

Variable timeseriesAsShown(const Variable& stored)
{
    const Variable& data = propertyAt(stored, "Data");
    if (!data.array)
        return {.reason = "it is a timeseries without numbers of its own. Save its Data and Time"};
    Variable shown{.kind = Variable::Kind::Struct, .objectClass = "timeseries"};
    addField(shown, "Data", data);
    ArrayInfo& info = data.array->info;
    info.unit = textOfProperty(propertyAt(stored, "DataInfo.Units"));
    if (const std::string name = textOfProperty(propertyAt(stored, "Name")); name != "unnamed")
        info.label = name;
    const std::string unit = textOfProperty(propertyAt(stored, "TimeInfo.Units"), "seconds");
    const Variable& times = propertyAt(stored, propertyAt(stored, "Time").array ? "Time" : "TimeInfo.Time");
    const double step =
        numberOfProperty(propertyAt(stored, "TimeInfo.Increment")) * secondsIn(unit).value_or(NAN);
    const double start =
        numberOfProperty(propertyAt(stored, "TimeInfo.Start")) * secondsIn(unit).value_or(NAN);
    if (times.array && !times.array->info.complex) {
        times.array->info.unit = unit;
        setTimes(info, times.array);
        addField(shown, "Time", times);
    } else if (step > 0 && std::isfinite(step)) {
        info.step = step;
        info.start = std::isfinite(start) ? start : 0;
    }
    return shown;
}

/// A timetable stores either its times, or their origin and rate.
Variable tableAsShown(const Variable& stored)
{
    const std::vector<Variable>& columns = propertyAt(stored, "data").children;
    const std::vector<Variable>& names = propertyAt(stored, "varNames").children;
    const std::vector<Variable>& units =
        propertyAt(stored, stored.objectClass == "table" ? "props.VariableUnits" : "varUnits").children;
    const Variable& times = propertyAt(stored, "rowTimes");
    ArrayInfo timed;
    Variable shown{.kind = Variable::Kind::Struct};
    if (times.array) {
        setTimes(timed, times.array);
        addField(shown, "Time", times);
    } else if (const double rate = numberOfProperty(propertyAt(times, "sampleRate"));
               rate > 0 && std::isfinite(rate)) {
        const double origin = numberOfProperty(propertyAt(times, "origin"));
        timed.step = 1 / rate;
        timed.start = std::isfinite(origin) ? origin : 0;
    }
    for (std::size_t index = 0; index < std::min(columns.size(), names.size()); ++index) {
        shown.fields.push_back(textOfProperty(names[index]));
        if (const std::shared_ptr<Array>& array = shown.children.emplace_back(columns[index]).array) {
            ArrayInfo& info = array->info;
            info.label = shown.fields.back();
            if (index < units.size() && info.unit.empty())
                info.unit = textOfProperty(units[index]);
            std::tie(info.step, info.start, info.times) = std::tie(timed.step, timed.start, timed.times);
            if (stored.objectClass == "table")
                info.table.emplace();
        }
    }
    return shown;
}

} // namespace

bool isMeasuredClass(std::string_view className)
{
    return isAmong(className,
                   {"frd", "idfrd", "iddata", "timeseries", "table", "timetable", "duration", "datetime"});
}

bool isHelperClass(std::string_view className)
{
    return className.ends_with("pack.frddata") ||
           isAmong(className, {"tsdata.timemetadata", "tsdata.datametadata"});
}

Variable asShown(const Variable& stored)
{
    const std::string& name = stored.objectClass;
    return name.ends_with("frd")                      ? frdAsShown(stored)
           : name == "timeseries"                     ? timeseriesAsShown(stored)
           : name.ends_with("table")                  ? tableAsShown(stored)
           : name == "duration" || name == "datetime" ? secondsOf(stored)
                                                      : stored;
}

} // namespace pagefit
