#include "compute/estimate/signals/holds.h"

#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"

#include <numeric>

namespace pagefit {
namespace {

/// A hold is long where it is no less than this part of the record.
constexpr std::size_t longHoldsInRecord = 64;

/// The means of this many blocks show what a drive does on the lines of the first local window.
constexpr std::size_t slowBlocks = 16;

/// Of a drive's peak. Noise that fills its range strays further within a few samples, and so keeps no level.
constexpr double mostStray = 0.3;

/// How far a drive may stray from a level that it keeps, in units of its peak.
double strayOf(const Drive& drive)
{
    return std::clamp(surelyBeyondChance * drive.levels.jitter / drive.levels.peak(), amplitudeOfOn,
                      mostStray);
}

double meanOver(const Drive& drive, std::size_t first, std::size_t count)
{
    double sum = 0;
    for (std::size_t index = first; index < first + count; ++index)
        sum += drive[index];
    return sum / static_cast<double>(count);
}

/// Whether the drive ends at half the mean pace of its rise, or more. It has then not come to rest.
bool rampsOn(const Drive& drive, std::size_t first, std::size_t samples, double rise)
{
    const std::size_t count = samples / slowBlocks;
    const std::size_t last = first + samples - count;
    return std::abs(meanOver(drive, last, count) - meanOver(drive, last - count, count)) >
           rise / slowBlocks / 2;
}

std::size_t blockWithinLongHold(std::size_t samples)
{
    return samples / (4 * longHoldsInRecord);
}

/// A long hold has a quarter of its length, from its middle on, in one block. There its running mean moves by
/// under half the stray, so that its values span less than 2.5 strays. Noise spans more within a few samples.
bool mayHoldLong(std::span<const Drive> drives, std::span<const double> strays, std::size_t first,
                 std::size_t samples)
{
    // A level spans a stray to each side, and its mean moves a little too.
    constexpr double straysAcross = 2.5;
    const std::size_t block = blockWithinLongHold(samples);
    const auto isCalm = [&](std::size_t start) {
        for (std::size_t drive = 0; drive < drives.size(); ++drive) {
            double low = HUGE_VAL;
            double high = -HUGE_VAL;
            for (std::size_t index = start; index < start + block; ++index) {
                low = std::min(low, drives[drive][index]);
                high = std::max(high, drives[drive][index]);
                if (high - low > straysAcross * strays[drive])
                    return false;
            }
        }
        return true;
    };
    for (std::size_t start = first; start + block <= first + samples; start += block)
        if (isCalm(start))
            return true;
    return false;
}

} // namespace

std::vector<Excerpt> partsThatRuleOutHolds(Excerpt part)
{
    // Normal noise spans six deviations in so many samples, and 2.5 strays are about four.
    constexpr std::size_t enough = 512;
    const std::size_t block = blockWithinLongHold(part.samples);
    std::vector<Excerpt> parts(block > 0 ? part.samples / block : 0);
    for (std::size_t index = 0; index < parts.size(); ++index)
        parts[index] = {part.run, part.start + index * block, std::min(block, enough)};
    return parts;
}

std::vector<Excerpt> findHolds(const Recording& recording, std::span<const Drive> drives, Excerpt part)
{
    std::vector<Excerpt> holds;
    std::vector<double> strays(drives.size());
    std::ranges::transform(drives, strays.begin(), strayOf);
    if (!mayHoldLong(drives, strays, recording.indexOf(part), part.samples))
        return {};
    std::vector<double> sums(drives.size());
    // Slews and overshoots may take this share of the time.
    constexpr double mostRestless = 0.25;
    std::size_t restless = 0;
    for (std::size_t index = recording.indexOf(part), start = part.start; start < part.end();) {
        std::ranges::fill(sums, 0);
        std::size_t count = 0;
        for (bool kept = true; start + count < part.end(); ++count) {
            const auto before = static_cast<double>(count);
            for (std::size_t drive = 0; drive < drives.size(); ++drive) {
                const double value = drives[drive][index + count];
                kept = kept && std::abs(value * before - sums[drive]) <= strays[drive] * before;
                sums[drive] += value;
            }
            if (!kept)
                break;
        }
        restless += longHoldsInRecord * count < part.samples ? count : 0;
        if (shareOf(restless, part.samples) > mostRestless)
            return {};
        holds.push_back({part.run, start, count});
        start += count;
        index += count;
    }
    return holds;
}

std::optional<std::size_t> countLevelChanges(const Recording& recording, std::span<const Drive> drives)
{
    std::size_t changes = 0;
    bool endsElsewhere = false;
    for (std::size_t run = 0; run < recording.runs && !drives.empty(); ++run) {
        const std::size_t samples = recording.wholeRun(run).samples;
        const std::vector<Excerpt> holds = findHolds(recording, drives, recording.wholeRun(run));
        const auto isLong = [&](Excerpt hold) { return longHoldsInRecord * hold.samples >= samples; };
        if (holds.empty() || !isLong(holds.back()))
            return std::nullopt;
        // A slow ramp is cut into holds too, but one of them ends where the next begins.
        const std::size_t edge = std::max<std::size_t>(samples / longHoldsInRecord / 4, 1);
        Excerpt before = holds.front();
        for (const Excerpt& hold : std::span(holds).subspan(1)) {
            if (!isLong(hold))
                continue;
            const std::size_t count = std::min(edge, before.samples);
            changes +=
                std::ranges::any_of(
                    drives,
                    [&](const Drive& drive) {
                        return 2 * std::abs(meanOver(drive, recording.indexOf(hold), edge) -
                                            meanOver(drive,
                                                     recording.indexOf(before) + before.samples - count,
                                                     count)) >
                               strayOf(drive);
                    })
                    ? 1
                    : 0;
            before = hold;
        }
        for (const Drive& drive : drives) {
            const auto level = [&](Excerpt hold) {
                return meanOver(drive, recording.indexOf(hold), hold.samples);
            };
            const double rise = std::abs(level(holds.back()) - level(holds.front()));
            endsElsewhere = endsElsewhere || rise > strayOf(drive);
            if (changes == 0 && rise > strayOf(drive) &&
                rampsOn(drive, recording.indexOf({run}), samples, rise))
                return std::nullopt;
        }
    }
    return endsElsewhere ? std::optional(changes) : std::nullopt;
}

bool followsRamp(const Recording& recording, std::span<const Drive> drives, Excerpt part)
{
    // Of the variance of the blocks' means. Noise leaves so little once in 10^10 times.
    constexpr double mostLeft = 0.05;
    const std::size_t count = part.samples / slowBlocks;
    return count > 0 && std::ranges::any_of(drives, [&](const Drive& drive) {
               std::array<double, slowBlocks> means{};
               std::array<double, slowBlocks> rest{};
               double rise = 0;
               double squares = 0;
               const auto offsetOf = [](std::size_t block) {
                   return static_cast<double>(block) - (slowBlocks - 1) / 2.0;
               };
               parallelFor(slowBlocks, 8192 / count, [&](std::size_t begin, std::size_t end) {
                   for (std::size_t block = begin; block < end; ++block)
                       means.at(block) = meanOver(drive, recording.indexOf(part) + block * count, count);
               });
               for (std::size_t block = 0; block < slowBlocks; ++block) {
                   rise += offsetOf(block) * means.at(block);
                   squares += offsetOf(block) * offsetOf(block);
               }
               for (std::size_t block = 0; block < slowBlocks; ++block)
                   rest.at(block) = means.at(block) - offsetOf(block) * rise / squares;
               return varianceOf(rest) < mostLeft * varianceOf(means);
           });
}

bool pausesOften(const Recording& recording, const Drive& drive, Excerpt part)
{
    // Even a slow signal is 20 dB under its mean power for only 8% of the time.
    constexpr double powerOfSilence = 0.01;
    constexpr double leastPause = 0.2;
    constexpr std::size_t block = 8;
    const std::vector<std::size_t> places = spreadIndices(part.samples / block, 256);
    std::vector<double> powers(places.size());
    for (std::size_t index = 0; index < places.size() * block; ++index)
        powers[index / block] +=
            std::pow(drive[recording.indexOf(part) + places[index / block] * block + index % block], 2);
    const double silence =
        powerOfSilence * std::reduce(powers.begin(), powers.end()) / static_cast<double>(powers.size());
    const auto silent = std::ranges::count_if(powers, [&](double power) { return power < silence; });
    // A binary signal has its median on one of its levels, and bursts swing to both sides of theirs.
    const Levels& levels = drive.levels;
    const bool swings = 3 * levels.peak() < 2 * (levels.high.value - levels.low.value);
    return swings && shareOf(silent, powers.size()) > leastPause && !levels.hasFewValues();
}

bool returnsToRest(const Recording& recording, std::span<const Drive> drives, Excerpt part)
{
    const std::size_t first = recording.indexOf(part);
    const std::size_t count =
        std::min(std::max<std::size_t>(part.samples / longHoldsInRecord, 8), part.samples);
    return std::ranges::all_of(drives, [&](const Drive& drive) {
        const double level = meanOver(drive, first + part.samples - count, count);
        double farthest = std::abs(drive[first] - level);
        double bends = 0;
        for (std::size_t index = first + part.samples - count + 2; index < first + part.samples; ++index) {
            farthest = std::max(farthest, std::abs(drive[index] - level));
            bends += std::pow(drive[index] - 2 * drive[index - 1] + drive[index - 2], 2);
        }
        // Only the sensor's noise is left, or next to nothing. Slow noise may be calm for a while, but not
        // rough.
        return farthest <= std::clamp(surelyBeyondChance * std::sqrt(bends / static_cast<double>(6 * count)),
                                      negligibleEffect, mostStray);
    });
}

} // namespace pagefit
