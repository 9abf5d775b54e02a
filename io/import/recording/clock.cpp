#include "io/import/recording/clock.h"

#include "io/files/paths.h"
#include "io/import/import.h"
#include "io/import/recording/samples.h"
#include "io/import/recording/time_base.h"
#include "io/import/recording/time_stamps.h"
#include "io/source/rate_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace pagefit {
namespace {

/// A rate that the user types may be rounded, and so may the file's.
constexpr double typedRateTolerance = 1e-3;

/// What one array says of the rate.
struct ClockReading {
    SampleClock clock;
    /// The samples carry it, or a time column that is named so. Other readings then give way.
    bool firm = false;
    bool hasStart = false;
    double precision = 5e-6; ///< UFF prints a step to six digits
    std::string owner;
    std::size_t run = 0; ///< the first in its array
};

bool nearlyEqualRates(double first, double second, double tolerance = typedRateTolerance)
{
    return std::abs(first / second - 1) <= tolerance;
}

Remedy takeRate(double rate, const std::string& label = {})
{
    const std::string value = fmt::format("{:.10g}", rate);
    return {label.empty() ? "Take " + value + " Hz" : label, {{"rate", value}}};
}

Finding rateFinding(std::string message, std::optional<Remedy> remedy = {})
{
    return {.kind = FindingKind::DoubtfulRate,
            .headline = "The sample rate is in doubt.",
            .message = std::move(message),
            .remedy = std::move(remedy)};
}

[[noreturn]] void askWhichRate(const ArrayInfo& channel, const StatedRate& first, const StatedRate& second)
{
    throw ChoiceNeeded(
        fmt::format("{}: the file gives two sample rates: {:.10g} Hz by '{}', and {:.10g} Hz by '{}'.",
                    pathText(channel.file), first.hertz, first.name, second.hertz, second.name),
        {takeRate(first.hertz), takeRate(second.hertz)});
}

class ClockFinder {
public:
    ClockFinder(const Source& source, std::span<const RecordedChannel> channels,
                std::optional<double> givenRate, std::vector<std::string>& notes, std::optional<Band> time)
        : m_neighbours(source, channels), m_givenRate(givenRate), m_notes(notes), m_time(time)
    {
    }

    std::optional<ClockReading> read(const RecordedChannel::Run& run)
    {
        const ArrayInfo& info = run.array->info;
        // A step of 1 is a placeholder.
        if (info.step && info.stepName.empty())
            return ClockReading{
                {rateOfStep(*info.step), info.start, "from the file"}, *info.step != 1, *info.step != 1};
        const std::vector<StatedRate> stated = m_neighbours.statedRates(info);
        const std::vector<TimeBase> bases = m_neighbours.timeBases(run);
        if (bases.empty() || bases.front().evidence > TimeBase::Evidence::Structure)
            m_neighbours.requireSoundTimes(info);
        for (const TimeBase& base : bases) {
            const auto [entry, isNew] =
                m_read.try_emplace({base.stamps.array.get(), base.stamps.first, base.stamps.samples});
            if (isNew)
                entry->second = readTimes(base, stated);
            if (entry->second)
                return entry->second;
        }
        if (stated.empty())
            return std::nullopt;
        if (info.step && info.stepRounding > 0 && *info.step > info.stepRounding)
            return readRoundedStep(info);
        const auto given = std::ranges::find_if(stated, [&](const StatedRate& rate) {
            return m_givenRate && nearlyEqualRates(rate.hertz, *m_givenRate);
        });
        for (const StatedRate& other : stated)
            if (!m_givenRate && !nearlyEqualRates(other.hertz, stated[0].hertz))
                askWhichRate(info, stated[0], other);
        const StatedRate& taken = given != stated.end() ? *given : stated[0];
        return ClockReading{
            {taken.hertz, info.start, fmt::format("from '{}'", taken.name)}, false, info.step.has_value()};
    }

    std::string doubt; ///< why a time column gave no rate, if one did not
    std::vector<Finding> findings;

private:
    using enum TimeBase::Evidence;

    [[nodiscard]] ClockReading readRoundedStep(const ArrayInfo& info) const
    {
        const double least = 1 / (*info.step + info.stepRounding);
        const double greatest = 1 / (*info.step - info.stepRounding);
        const std::vector<double> round = roundRatesNear(*info.step, info.stepRounding);
        ClockReading reading{{round.empty() ? rateOfStep(*info.step) : round.front(), info.start,
                              fmt::format("from '{}'", info.stepName)},
                             false,
                             true};
        if (m_givenRate && *m_givenRate >= least && *m_givenRate <= greatest)
            reading.clock.rate = *m_givenRate;
        else if (round.size() != 1 && !nearlyEqualRates(least, greatest, 2 * typedRateTolerance))
            reading.clock.findings.push_back(rateFinding(
                fmt::format(
                    "{} is rounded to {:.6g} s, which is the step of any rate from {:.5g} to {:.5g} Hz. "
                    "{:.10g} Hz is used, and every frequency is as far off as that is.",
                    info.stepName, *info.step, least, greatest, reading.clock.rate),
                round.size() > 1 ? takeRate(round[1]) : Remedy{"Give the rate", {{"rate"}}}));
        return reading;
    }

    /// On slight evidence, only what never falls is read to its end.
    static std::optional<Buffer<double>> stampsOf(const TimeBase& base)
    {
        const RecordedChannel channel{.runs = {base.stamps}};
        Buffer<double> stamps;
        for (const std::size_t count :
             {std::min<std::size_t>(base.stamps.samples, 64), base.stamps.samples}) {
            stamps = std::move(readChannels({&channel, 1}, count).front());
            if (base.evidence > Structure &&
                !(std::ranges::is_sorted(stamps) && stamps.front() < stamps.back()))
                return std::nullopt;
        }
        return stamps;
    }

    std::optional<ClockReading> readTimes(const TimeBase& base, const std::vector<StatedRate>& stated)
    {
        const auto stamps = stampsOf(base);
        if (!stamps)
            return std::nullopt;
        StampFit fit = fitTimeStamps(*stamps);
        double start = stamps->front();
        if (fit.sampling == Sampling::Uneven && m_time && std::ranges::is_sorted(*stamps)) {
            // A gap outside the chosen time does no harm. The clock is then that of the stamps within, and
            // one on each side.
            const auto placeOfTime = [&](double seconds) {
                return std::ranges::lower_bound(*stamps, seconds / base.seconds.value_or(1)) -
                       stamps->begin();
            };
            const std::ptrdiff_t first =
                std::max<std::ptrdiff_t>(placeOfTime(std::nextafter(m_time->low, HUGE_VAL)) - 1, 0);
            const std::ptrdiff_t end = std::min(placeOfTime(m_time->high) + 1, std::ssize(*stamps));
            if (const StampFit within =
                    end - first < 2 ? fit : fitTimeStamps({stamps->begin() + first, stamps->begin() + end});
                within.sampling != Sampling::Uneven) {
                fit = within;
                start = (*stamps)[first] - static_cast<double>(first) * fit.step;
            }
        }
        const double known = m_givenRate.value_or(stated.empty() ? 0 : stated[0].hertz);
        const double tolerance = fit.sampling == Sampling::Even ? typedRateTolerance : 0.02;
        std::optional<double> seconds = base.seconds;
        for (const double unit : {1.0, 1e-3, 1e-6, 1e-9})
            if (!seconds && known > 0 && nearlyEqualRates(1 / (fit.step * unit), known, tolerance))
                seconds = unit;
        const bool unknownUnit = !seconds && (fit.step >= 1 || base.evidence == None);
        if (fit.sampling == Sampling::Uneven &&
            (base.evidence <= Structure || (fit.mostlyEven && !unknownUnit)))
            reportUneven(base, *stamps, fit, known);
        if (unknownUnit && base.evidence == Name)
            doubt = fmt::format(" '{}' goes in steps of {:.6g}, but has no unit.", base.name, fit.step);
        if (fit.sampling == Sampling::Uneven || unknownUnit)
            return std::nullopt;

        ClockReading reading{{rateOfStep(fit.step * seconds.value_or(1)), start * seconds.value_or(1),
                              fmt::format("from '{}'{}", base.name, seconds ? "" : ", taken as seconds")},
                             base.evidence == Name && fit.sampling != Sampling::Jittered,
                             base.evidence != None && fit.sampling == Sampling::Even};
        if (fit.sampling != Sampling::Even)
            acceptInexact(base, fit, known, reading);
        if (!m_givenRate && !stated.empty() && !nearlyEqualRates(reading.clock.rate, known)) {
            if (base.evidence == Place)
                askWhichRate(base.stamps.array->info, {base.name, reading.clock.rate}, stated[0]);
            m_notes.push_back(fmt::format("'{}' gives {:.10g} Hz, but the times in '{}' give {:.10g} Hz, as "
                                          "after decimation. The times are used.",
                                          stated[0].name, known, base.name, reading.clock.rate));
        }
        return reading;
    }

    static std::string placeOf(const TimeBase& base)
    {
        return fmt::format("{}: '{}'", pathText(base.stamps.array->info.file), base.name);
    }

    /// A gap is refused. Stamps that come in bursts, as a computer's clock gives them, say nothing either
    /// way.
    void reportUneven(const TimeBase& base, std::span<const double> stamps, const StampFit& fit, double known)
    {
        const std::string where =
            fmt::format("it goes from {:.12g} to {:.12g} at sample {}, and the usual step is {:.6g}",
                        stamps[fit.odd - 1], stamps[fit.odd], fit.odd + 1, fit.step);
        if (base.evidence == Name || fit.mostlyEven)
            throw InputError(
                fmt::format(
                    "{} shows uneven sampling: {}. Resample the recording evenly, or cut it at the gap.",
                    placeOf(base), where),
                {{"Use the time on one side of it", {{"time"}}}});
        if (known == 0)
            throw ChoiceNeeded(
                fmt::format("{} is too uneven to give the sample rate: {}.", placeOf(base), where),
                {{"If the sampling was even, give its rate", {{"rate"}}}});
        if (findings.empty())
            findings.push_back(
                rateFinding(fmt::format("The times in '{}' are so uneven that lost samples would not show: "
                                        "{}. The samples are taken as even, at {:.10g} Hz.",
                                        base.name, where, known)));
    }

    void acceptInexact(const TimeBase& base, const StampFit& fit, double known, ClockReading& reading)
    {
        const char* fault = fit.sampling == Sampling::Coarse
                                ? "is uneven, or rounded so coarsely that lost samples would not show"
                                : "shows uneven sampling or a jittery clock, but no lost sample";
        const bool agrees =
            known > 0 && nearlyEqualRates(reading.clock.rate, known, std::max(0.02, 2 * fit.tolerance));
        if (!m_givenRate && !agrees)
            throw ChoiceNeeded(
                fmt::format("{} {}.", placeOf(base), fault),
                {takeRate(reading.clock.rate,
                          fmt::format("If the sampling was even, take {:.10g} Hz", reading.clock.rate))});
        m_notes.push_back(fmt::format("'{}' {}. The samples are taken as even.", base.name, fault));
        if (reading.firm)
            return;
        reading.precision = 0.02;
        reading.clock.rate = agrees ? known : reading.clock.rate;
    }

    Neighbours m_neighbours;
    std::optional<double> m_givenRate;
    std::vector<std::string>& m_notes;
    std::optional<Band> m_time;
    std::map<std::tuple<const Array*, std::size_t, std::size_t>, std::optional<ClockReading>> m_read;
};

bool agree(const ClockReading& first, const ClockReading& other)
{
    return nearlyEqualRates(first.clock.rate, other.clock.rate, std::max(first.precision, other.precision));
}

/// The rate of each run, or none where all agree. The channels of a run must.
std::vector<double> ratesOfRuns(std::span<const ClockReading> readings, std::size_t runs, bool mayDiffer)
{
    if (std::ranges::all_of(readings,
                            [&](const ClockReading& other) { return agree(readings.front(), other); }))
        return {};
    std::map<std::size_t, const ClockReading*> ofRun;
    for (const ClockReading& other : readings)
        if (const ClockReading& first = *ofRun.try_emplace(mayDiffer ? other.run : 0, &other).first->second;
            !agree(first, other))
            throw InputError(
                fmt::format("The channels differ in sample rate: {} has {:.10g} Hz, and {} has {:.10g} Hz. "
                            "Choose channels that were recorded together, or resample them to one rate.",
                            first.owner, first.clock.rate, other.owner, other.clock.rate));
    std::vector<double> rates(runs);
    for (std::size_t run = 0; run < runs; ++run)
        rates[run] = ofRun.contains(run) ? ofRun[run]->clock.rate
                     : run > 0           ? rates[run - 1]
                                         : readings.front().clock.rate;
    return rates;
}

SampleClock withGivenRate(const ClockReading& reading, double rate, std::vector<std::string>& notes)
{
    SampleClock clock{rate, reading.clock.startSeconds, "as given"};
    if (nearlyEqualRates(reading.clock.rate, rate))
        return clock;
    const std::string both = fmt::format("The rate was given as {:.10g} Hz, but {} has {:.10g} Hz ({}).",
                                         rate, reading.owner, reading.clock.rate, reading.clock.origin);
    const Remedy remedy = takeRate(reading.clock.rate, "Take the file's rate");

    if (reading.clock.rate == 1 && !reading.firm)
        notes.push_back(fmt::format("The given rate replaces 1 Hz {}.", reading.clock.origin));
    else
        clock.findings.push_back(rateFinding(both + " The given rate is used.", remedy));
    return clock;
}

} // namespace

SampleClock findSampleClock(const Source& source, std::span<const RecordedChannel> channels,
                            std::optional<double> givenRate, std::vector<std::string>& notes,
                            std::optional<Band> time)
{
    ClockFinder finder(source, channels, givenRate, notes, time);
    std::vector<ClockReading> readings;
    decltype(SampleClock::starts) starts;
    for (const RecordedChannel& channel : channels) {
        const Array* last = nullptr;
        std::vector<std::optional<double>>& startOfRuns = starts.emplace_back();
        for (const RecordedChannel::Run& run : channel.runs) {
            startOfRuns.push_back(run.array.get() == last ? startOfRuns.back() : std::nullopt);
            if (std::exchange(last, run.array.get()) == run.array.get())
                continue;
            if (auto reading = finder.read(run)) {
                reading->owner = fmt::format("'{}' in {}", run.array->info.name,
                                             pathText(run.array->info.file.filename()));
                if (reading->hasStart)
                    startOfRuns.back() = reading->clock.startSeconds;
                reading->run = static_cast<std::size_t>(&run - channel.runs.data());
                readings.push_back(std::move(*reading));
            }
        }
    }
    if (readings.empty() && givenRate)
        return {*givenRate, 0, "as given", finder.findings, std::move(starts)};
    if (readings.empty())
        throw ChoiceNeeded(fmt::format("{}: the file does not give the sample rate.{}",
                                       pathText(channels.front().info().file), finder.doubt),
                           {{"Give it in hertz", {{"rate"}}}});
    if (!finder.doubt.empty() && !givenRate)
        notes.push_back(finder.doubt.substr(1) + " It is not used.");
    if (std::ranges::any_of(readings, &ClockReading::firm) && givenRate)
        std::erase_if(readings, [](const ClockReading& reading) { return !reading.firm; });
    std::vector<double> rates = ratesOfRuns(readings, channels.front().runs.size(), !givenRate);
    SampleClock clock =
        givenRate ? withGivenRate(readings.front(), *givenRate, notes) : readings.front().clock;
    clock.findings.insert(clock.findings.end(), finder.findings.begin(), finder.findings.end());
    clock.starts = std::move(starts);
    clock.rates = std::move(rates);
    return clock;
}

} // namespace pagefit
