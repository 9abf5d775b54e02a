#include "io/source/time_units.h"

#include "io/files/text.h"

#include <algorithm>
#include <map>

namespace pagefit {

std::optional<double> secondsIn(std::string_view unit)
{
    static const std::map<double, std::vector<std::string_view>> spellings{
        {1e-9, {"ns", "nsec", "nanoseconds"}},
        {1e-6, {"us", "µs", "μs", "usec", "microseconds"}},
        {1e-3, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
        {1, {"s", "sec", "secs", "second", "seconds"}},
        {60, {"min", "minutes"}},
        {3600, {"h", "hours"}}};
    const std::string lower = lowerCase(unit);
    for (const auto& [seconds, words] : spellings)
        if (std::ranges::count(words, lower) > 0)
            return seconds;
    return std::nullopt;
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
