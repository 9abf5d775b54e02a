#pragma once

#include "io/files/text.h"
#include "io/source/source.h"

/// The names under which instruments and people state the circumstances of a measurement.
namespace pagefit {

/// Such as "rpm", "Rotor speed (Hz)" and "speed_rpm".
[[nodiscard]] inline bool namesSpeed(std::string_view name)
{
    std::string word = lettersOf(name.substr(0, name.find_first_of("([")));
    for (const std::string_view unit : {"rpm", "hz"})
        if (word.size() > unit.size() && word.ends_with(unit) && word != "rotorrpm" && word != "shaftrpm")
            word.resize(word.size() - unit.size());
    return isAmong(word, {"rpm", "rotorrpm", "shaftrpm", "speed", "rotorspeed", "shaftspeed", "spinspeed",
                          "rotationspeed", "rotationalspeed", "rotatingspeed", "drehzahl"});
}

[[nodiscard]] inline bool namesDate(std::string_view name)
{
    return isAmong(lettersOf(name), {"date", "datetime", "datum", "testdate", "measurementdate", "timestamp",
                                     "starttime", "measured", "recorded"});
}

[[nodiscard]] inline bool namesCondition(std::string_view name)
{
    return namesSpeed(name) || namesDate(name);
}

/// How a reader lists such a setting or attribute.
[[nodiscard]] inline SkippedItem conditionItem(std::string name, std::string text)
{
    return {std::move(name), "it is a condition of the measurement", {std::move(text)}};
}

} // namespace pagefit
