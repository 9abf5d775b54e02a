#include "io/source/rate_names.h"

#include "compute/response/units.h"
#include "io/files/text.h"
#include "io/source/array_names.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

struct RateName {
    bool isStep = false;
    std::string_view unit;
};

std::optional<double> hertzInRate(std::string_view unit)
{
    for (const std::string_view ending : {"hz", "samples/s", "samples/sec", "s/s", "sa/s", "sps", "1/s"})
        if (lowerCase(unit).ends_with(ending))
            return hertzIn(std::string(unit.substr(0, unit.size() - ending.size())) + "Hz");
    return std::nullopt;
}

std::optional<RateName> rateNameOfWord(std::string_view name, std::string_view unit)
{
    const std::string word = lettersOf(name);
    const auto endsIn = [&](std::initializer_list<std::string_view> endings) {
        return std::ranges::any_of(endings, [&](std::string_view ending) { return word.ends_with(ending); });
    };
    // T_s is a step, but ts2 is not.
    const bool plain = name.find_first_of("0123456789") == std::string_view::npos;
    if ((plain && isAmong(word, {"fs", "rate", "srate", "sfreq", "fsamp", "fsample", "fsampling", "scanrate",
                                 "samplespersecond", "abtastrate", "abtastfrequenz"})) ||
        endsIn({"samplerate", "samplingrate", "samplefrequency", "samplingfrequency", "samplefreq",
                "samplingfreq"}))
        return RateName{false, unit};
    if ((plain &&
         isAmong(word, {"dt", "ts", "deltat", "tinterval", "tinc", "tsample", "timestep", "timeincrement",
                        "timeinterval", "sampletime", "samplingtime", "xinc", "xincr", "xincrement",
                        "wfincrement", "hresolution", "abtastzeit", "abtastintervall"})) ||
        endsIn({"samplingperiod", "sampleperiod", "sampleinterval", "samplinginterval"}))
        return RateName{true, unit};
    return std::nullopt;
}

std::optional<RateName> readRateName(std::string_view name)
{
    if (const std::size_t open = name.find_last_of("(["), close = name.find_last_of(")]");
        open < close && close != std::string_view::npos && lettersOf(name.substr(close)).empty())
        return rateNameOfWord(lastNamePart(name.substr(0, open)),
                              trimmed(name.substr(open + 1, close - open - 1)));
    name = lastNamePart(name.substr(0, name.find_last_not_of(" :=") + 1));
    if (const auto whole = rateNameOfWord(name, {}))
        return whole;
    const std::size_t mark = name.find_last_of("_ ");
    const std::string_view unit = name.substr(mark + 1);
    return mark != std::string_view::npos && (hertzInRate(unit) || secondsIn(unit))
               ? rateNameOfWord(name.substr(0, mark), unit)
               : std::nullopt;
}

} // namespace

double rateOfStep(double seconds)
{
    return parseNumber(fmt::format("{:.14g}", 1 / seconds)).value_or(1 / seconds);
}

std::vector<double> roundRatesNear(double seconds, double rounding)
{
    std::vector<double> rates;
    const auto consider = [&](double rate) {
        if (std::abs(1 / rate - seconds) <= rounding && std::ranges::count(rates, rate) == 0)
            rates.push_back(rate);
    };
    const auto toDigits = [](double value, int digits) {
        return parseNumber(fmt::format("{:.{}g}", value, digits)).value_or(value);
    };
    consider(rateOfStep(toDigits(seconds, 1)));
    // A crystal divided by a power of two.
    for (const double crystal : {1.0, 100.0, 10.0, 1000.0, 48'000.0, 44'100.0})
        consider(std::ldexp(crystal, static_cast<int>(std::lround(-std::log2(seconds * crystal)))));
    for (const double step : {seconds, seconds + rounding, seconds - rounding})
        consider(toDigits(1 / step, 2));
    return rates;
}

bool namesRate(std::string_view name)
{
    return readRateName(name).has_value();
}

std::optional<double> rateStatedBy(std::string_view name, double value, std::string_view unit)
{
    const auto named = readRateName(name);
    if (!named || !(value > 1e-100 && value < 1e100))
        return std::nullopt;
    if (unit.empty())
        unit = named->unit;
    if (unit.empty())
        return named->isStep ? rateOfStep(value) : value;
    // Loggers write "Sampling rate: 1 ms" too, so the unit decides.
    if (const auto hertz = hertzInRate(unit))
        return value * *hertz;
    const auto seconds = secondsIn(unit);
    return seconds ? std::optional(rateOfStep(value * *seconds)) : std::nullopt;
}

std::optional<double> rateStatedBy(std::string_view name, std::string_view text)
{
    text = trimmed(text);
    const std::size_t comma = text.find(',');
    // 1,000 may be one or a thousand.
    if (comma <= 3 && text[0] != '0' &&
        std::min(text.find_first_not_of("0123456789", comma + 1), text.size()) == comma + 4)
        return std::nullopt;
    const auto value = takeNumber(text, comma == std::string_view::npos ? '.' : ',');
    // A test's loading has a rate too.
    if (!value || (lettersOf(name) == "rate" && text.empty()))
        return std::nullopt;
    return rateStatedBy(name, *value, trimmed(text));
}

} // namespace pagefit
