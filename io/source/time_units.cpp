#include "io/source/time_units.h"

#include "io/files/text.h"

#include <algorithm>
#include <map>

namespace pagefit {

std::optional<double> secondsIn(std::string_view unit)
{
    static const std::map<std::string_view, double> units{{"s", 1},
                                                          {"sec", 1},
                                                          {"secs", 1},
                                                          {"second", 1},
                                                          {"seconds", 1},
                                                          {"ms", 1e-3},
                                                          {"millisecond", 1e-3},
                                                          {"msec", 1e-3},
                                                          {"millis", 1e-3},
                                                          {"milliseconds", 1e-3},
                                                          {"us", 1e-6},
                                                          {"µs", 1e-6},
                                                          {"μs", 1e-6},
                                                          {"usec", 1e-6},
                                                          {"microseconds", 1e-6},
                                                          {"ns", 1e-9},
                                                          {"nsec", 1e-9},
                                                          {"nanoseconds", 1e-9},
                                                          {"min", 60},
                                                          {"minutes", 60},
                                                          {"hours", 3600},
                                                          {"h", 3600}};
    const auto found = units.find(lowerCase(unit));
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

double secondsInStepUnit(std::string_view unit, std::vector<std::string>& notes)
{
    const std::string plain = plainText(trimmed(unit));
    const auto seconds = secondsIn(plain);
    const std::string note = "The time step has the unknown unit '" + plain + "', and is taken as seconds.";
    if (!seconds && !plain.empty() && std::find(notes.begin(), notes.end(), note) == notes.end())
        notes.push_back(note);
    return seconds.value_or(1);
}

} // namespace pagefit
