#include "io/import/recording/clock.h"

#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/time_units.h"
#include "io/import/import.h"
#include "io/import/pages/roles.h"
#include "io/import/recording/time_stamps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace pagefit {
namespace {

/// What one array says of the rate.
struct ClockReading {
    SampleClock clock;
    bool firm = true; ///< false for a guess from a name, and for a step of 1, which is a placeholder
    std::string owner;
};

/// "timems" for "log.Time_ms"
std::string lettersOfName(const ArrayInfo& info)
{
    std::string name = lowerCase(lastNamePart(info.name));
    std::erase_if(name, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
    return name;
}

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words)
{
    return std::ranges::find(words, word) != words.end();
}

double hertzIn(std::string_view unit)
{
    if (isAmong(lowerCase(unit), {"khz", "ks/s", "ksa/s"}))
        return 1e3;
    return isAmong(unit, {"MHz", "MS/s", "MSa/s"}) ? 1e6 : 1;
}

/// From the unit, or from a name such as "time_ms". "Ts" and "times" name no unit.
std::optional<double> secondsInColumn(const ArrayInfo& info)
{
    if (const auto seconds = secondsIn(info.unit))
        return seconds;
    const std::string_view name = lastNamePart(info.name);
    return secondsIn(name.substr(name.find_last_of("_ ") + 1));
}

bool nearlyEqualRates(double first, double second, double tolerance)
{
    return std::abs(first / second - 1) <= tolerance;
}

/// A rate that the user types may be rounded, and so may the file's.
constexpr double typedRateTolerance = 1e-3;

class ClockFinder {
public:
    ClockFinder(const Source& source, std::optional<double> givenRate, std::vector<std::string>& notes)
        : m_source(source), m_givenRate(givenRate), m_notes(notes)
    {
    }

    std::optional<ClockReading> read(const RecordedChannel::Run& run)
    {
        const ArrayInfo& info = run.array->info;
        if (info.step)
            return ClockReading{{rateOfStep(*info.step), info.start, "from the file"}, *info.step != 1};
        std::optional<ClockReading> named = namedRate(info);
        const Array* column = nearest(info, [&](const ArrayInfo& other) {
            return isTimeColumn(other) && other.size() == run.samples && run.samples > 1 &&
                   (!other.name.ends_with(".abscissa") || other.name == info.name + ".abscissa");
        });
        if (column == nullptr)
            return named;
        if (!m_columns.contains(column))
            m_columns[column] = readColumn(*column, named);
        return m_columns[column];
    }

    /// Why a time column gave no rate, if one did not.
    std::string doubt;

private:
    /// 1 / 2e-5 is 49999.99999999999.
    static double rateOfStep(double step)
    {
        return parseNumber(fmt::format("{:.14g}", 1 / step)).value_or(1 / step);
    }

    /// The array that suits and shares most of its name, and so its struct or group, with the channel.
    /// Another file counts only if it holds nothing else, as t.npy does.
    template <class Suits>
    const Array* nearest(const ArrayInfo& channel, Suits suits) const
    {
        const Array* best = nullptr;
        std::ptrdiff_t bestScore = -1;
        for (const auto& array : m_source.arrays) {
            const ArrayInfo& info = array->info;
            if (&info == &channel || info.complex || !suits(info))
                continue;
            const auto sameFile = [&](const auto& other) { return other->info.file == info.file; };
            if (info.file != channel.file && std::ranges::count_if(m_source.arrays, sameFile) > 1)
                continue;
            const auto shared = std::ranges::mismatch(info.name, channel.name).in1 - info.name.begin();
            const std::ptrdiff_t score = info.file == channel.file ? 1 + shared : 0;
            if (score > bestScore) {
                best = array.get();
                bestScore = score;
            }
        }
        return best;
    }

    [[nodiscard]] std::optional<ClockReading> namedRate(const ArrayInfo& channel) const
    {
        const auto isStep = [](const ArrayInfo& info) {
            return isAmong(lettersOfName(info), {"dt", "ts", "sampletime", "samplingtime", "samplingperiod"});
        };
        const Array* scalar = nearest(channel, [&](const ArrayInfo& info) {
            const std::string name = lettersOfName(info);
            return info.size() == 1 && (isStep(info) || isAmong(name, {"fs", "rate", "samplingfrequency"}) ||
                                        name.ends_with("samplerate") || name.ends_with("samplingrate"));
        });
        double value = 0;
        if (scalar != nullptr)
            scalar->readReal(0, {&value, 1});
        if (!(value > 0) || !std::isfinite(value))
            return std::nullopt;
        const std::string& unit = scalar->info.unit;
        const double rate =
            isStep(scalar->info) ? rateOfStep(value * secondsIn(unit).value_or(1)) : value * hertzIn(unit);
        return ClockReading{{rate, 0, fmt::format("from '{}'", scalar->info.name)}, false};
    }

    std::optional<ClockReading> readColumn(const Array& column, const std::optional<ClockReading>& named)
    {
        const std::string where = fmt::format("{}: '{}'", pathText(column.info.file), column.info.name);
        Buffer<double> stamps(column.info.size());
        column.readReal(0, stamps);
        const StampFit fit = fitTimeStamps(stamps);
        if (fit.sampling == Sampling::Uneven)
            throw InputError(
                fmt::format("{} shows uneven sampling: it goes from {:.12g} to {:.12g} at sample {}, and the "
                            "usual step is {:.6g}. Resample the recording evenly, or cut it at the gap.",
                            where, stamps[fit.odd - 1], stamps[fit.odd], fit.odd + 1, fit.step));

        const double known = m_givenRate.value_or(named ? named->clock.rate : 0);
        std::optional<double> seconds = secondsInColumn(column.info);
        for (const double unit : {1.0, 1e-3, 1e-6, 1e-9})
            if (!seconds && known > 0 && nearlyEqualRates(1 / (fit.step * unit), known, typedRateTolerance))
                seconds = unit;
        if (!seconds && fit.step >= 1) {
            doubt =
                fmt::format(" '{}' goes in steps of {:.6g}, but has no unit.", column.info.name, fit.step);
            return named;
        }
        const double rate = rateOfStep(fit.step * seconds.value_or(1));
        if (fit.sampling == Sampling::Coarse && known == 0)
            throw ChoiceNeeded(
                fmt::format("{} is uneven, or rounded so coarsely that lost samples would not show.", where),
                {{fmt::format("If the sampling was even at about {:.6g} Hz, give the rate", rate),
                  {{"rate"}}}});
        if (fit.sampling == Sampling::Coarse)
            m_notes.push_back(fmt::format("'{}' is rounded so coarsely that lost samples would not show.",
                                          column.info.name));
        return ClockReading{
            {rate, stamps[0] * seconds.value_or(1),
             fmt::format("from '{}'{}", column.info.name, seconds ? "" : ", taken as seconds")}};
    }

    const Source& m_source;
    std::optional<double> m_givenRate;
    std::vector<std::string>& m_notes;
    std::map<const Array*, std::optional<ClockReading>> m_columns;
};

void requireSameRates(std::span<const ClockReading> readings)
{
    // UFF prints a step to six digits.
    constexpr double tolerance = 5e-6;
    const ClockReading& first = readings.front();
    for (const ClockReading& other : readings)
        if (!nearlyEqualRates(first.clock.rate, other.clock.rate, tolerance))
            throw InputError(
                fmt::format("The channels differ in sample rate: {} has {:.10g} Hz, and {} has {:.10g} Hz. "
                            "Choose channels that were recorded together, or resample them to one rate.",
                            first.owner, first.clock.rate, other.owner, other.clock.rate));
}

void noteLateStart(const ClockReading& first, const ClockReading& other, std::vector<std::string>& notes)
{
    const double delay = other.clock.startSeconds - first.clock.startSeconds;
    if (first.firm && other.firm && std::abs(delay) * first.clock.rate > 0.01)
        notes.push_back(
            fmt::format("Channel {} starts {:.6g} s {} {}. Their samples are paired as they come, so "
                        "the phase is off by that time.",
                        other.owner, std::abs(delay), delay > 0 ? "after" : "before", first.owner));
}

SampleClock withGivenRate(const ClockReading& reading, double rate, std::vector<std::string>& notes)
{
    if (!nearlyEqualRates(reading.clock.rate, rate, typedRateTolerance)) {
        if (reading.firm)
            throw InputError(
                fmt::format("The rate was given as {:.10g} Hz, but {} has {:.10g} Hz ({}).", rate,
                            reading.owner, reading.clock.rate, reading.clock.origin),
                {{"Take the file's rate", {{"rate", fmt::format("{:.10g}", reading.clock.rate)}}}});
        notes.push_back(
            fmt::format("The given rate replaces {:.10g} Hz {}.", reading.clock.rate, reading.clock.origin));
    }
    return {rate, reading.clock.startSeconds, "as given"};
}

} // namespace

bool isTimeColumn(const ArrayInfo& info)
{
    if (info.complex || info.spectrum || longAxes(info) != 1)
        return false;
    if (info.type == "time stamp" || info.name.ends_with(".abscissa"))
        return true;
    const std::string name = lettersOfName(info);
    for (const std::string_view word :
         {"t", "time", "times", "timestamp", "timestamps", "timedomain", "timeaxis", "timevector", "tout",
          "elapsed", "elapsedtime", "seconds", "zeit", "temps"})
        if (name == word || (name.starts_with(word) &&
                             secondsIn(std::string_view(name).substr(word.size())) && secondsInColumn(info)))
            // T is as often a torque or a temperature.
            return word != "t" || secondsInColumn(info) ||
                   (info.unit.empty() && lastNamePart(info.name) == "t");
    return false;
}

SampleClock findSampleClock(const Source& source, std::span<const RecordedChannel> channels,
                            std::optional<double> givenRate, std::vector<std::string>& notes)
{
    ClockFinder finder(source, givenRate, notes);
    std::vector<ClockReading> readings;
    for (const RecordedChannel& channel : channels) {
        const Array* last = nullptr;
        for (const RecordedChannel::Run& run : channel.runs) {
            if (run.array.get() == last)
                continue;
            if (auto reading = finder.read(run)) {
                reading->owner = fmt::format("'{}' in {}", run.array->info.name,
                                             pathText(run.array->info.file.filename()));
                if (last == nullptr && !readings.empty())
                    noteLateStart(readings.front(), *reading, notes);
                readings.push_back(std::move(*reading));
            }
            last = run.array.get();
        }
    }
    if (readings.empty() && givenRate)
        return {*givenRate, 0, "as given"};
    if (readings.empty())
        throw ChoiceNeeded(fmt::format("{}: the file does not give the sample rate.{}",
                                       pathText(channels.front().info().file), finder.doubt),
                           {{"Give it in hertz", {{"rate"}}}});
    if (std::ranges::any_of(readings, &ClockReading::firm) && givenRate)
        std::erase_if(readings, [](const ClockReading& reading) { return !reading.firm; });
    requireSameRates(readings);
    return givenRate ? withGivenRate(readings.front(), *givenRate, notes) : readings.front().clock;
}

} // namespace pagefit
