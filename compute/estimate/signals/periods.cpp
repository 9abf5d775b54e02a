#include "compute/estimate/signals/periods.h"

#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/estimate/real_fft.h"
#include "compute/estimate/signals/holds.h"
#include "compute/estimate/signals/steps.h"

#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

namespace pagefit {
namespace {

/// Periods correlate to this where the drive has 9 times the power of its noise.
constexpr double likenessOfPeriods = 0.9;
/// Hum on a noisy drive repeats as well. It has no more lines than these, and then the noise must be 23 dB
/// down.
constexpr double mostLinesOfHum = 12;
constexpr double likenessOfTones = 0.995;
/// Two single periods tell their likeness less exactly than a whole run.
constexpr double likenessOfPair = 0.85;
/// Fewer samples have no spectrum to judge.
constexpr std::size_t leastSamplesToRepeat = 16;
/// A generator fades in and out within this part of its signal at each end.
constexpr std::size_t partsOfFade = 8;

struct SelfCorrelation {
    std::vector<double> byLag; ///< over the part that overlaps, for lags up to half the length
    double lines = 0;          ///< how many frequencies share the power, roughly
};

SelfCorrelation selfCorrelation(std::span<const Drive> drives, std::size_t first, std::size_t count)
{
    const std::size_t length = std::bit_ceil(count + count / 2);
    const RealFft fft(length);
    // Each drive's lines are aligned as the first's.
    const std::size_t stride = length / 2 + 4;
    Buffer<double> padded(drives.size() * length);
    Buffer<Complex> lines(drives.size() * stride);
    std::vector<double> means(drives.size());
    parallelFor(drives.size(), 8192 / count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t drive = begin; drive < end; ++drive) {
            double* const own = &padded[drive * length];
            for (std::size_t i = 0; i < count; ++i)
                own[i] = drives[drive][first + i];
            const double mean = means[drive] = std::reduce(own, own + count) / static_cast<double>(count);
            std::fill(std::transform(own, own + count, own, [mean](double value) { return value - mean; }),
                      own + length, 0);
            fft.run(own, &lines[drive * stride]);
        }
    });
    Buffer<double> power(length / 2 + 1);
    Buffer<double> energyBefore(count + 1);
    energyBefore[0] = 0;
    parallelFor(length / 2 + 1, 8192, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            power[i] = 0;
            for (std::size_t drive = 0; drive < drives.size(); ++drive)
                power[i] += std::norm(lines[drive * stride + i]) / static_cast<double>(length);
            // The power spectrum is real and even, so the forward transform also takes it back.
            padded[i] = padded[(length - i) & (length - 1)] = power[i];
        }
    });
    parallelFor(count, 8192, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            energyBefore[i + 1] = 0;
            for (std::size_t drive = 0; drive < drives.size(); ++drive)
                energyBefore[i + 1] += std::pow(drives[drive][first + i] - means[drive], 2);
        }
    });
    std::partial_sum(energyBefore.begin(), energyBefore.end(), energyBefore.begin());
    fft.run(padded.data(), lines.data());

    SelfCorrelation correlation{std::vector<double>(count / 2 + 1)};
    for (std::size_t lag = 0; lag < correlation.byLag.size(); ++lag) {
        // By the mean of the two energies, so that a fading copy is no repeat.
        const double energies = energyBefore[count - lag] + energyBefore[count] - energyBefore[lag];
        correlation.byLag[lag] = energies > 0 ? 2 * lines[lag].real() / energies : 0;
    }
    const double total = std::reduce(power.begin(), power.end());
    correlation.lines = total * total / std::inner_product(power.begin(), power.end(), power.begin(), 0.0) *
                        static_cast<double>(count) / static_cast<double>(length);
    return correlation;
}

/// False only where selfCorrelation() would show no likeness of periods at any long lag, at a third of its
/// cost. The likeness is 1 less the squared differences over both energies, and of noise the first eighth of
/// the samples already differs by too much.
bool mayRepeatSoon(std::span<const Drive> drives, std::size_t first, std::size_t count)
{
    // Chance brings a shorter head too near to some lag.
    constexpr std::size_t leastHead = 1024;
    const std::size_t head = count / 8;
    if (head < leastHead)
        return true;
    const std::size_t shortest = (count / 2 + 1) / 2;
    const std::size_t lags = count / 2 + 1 - shortest;
    const std::size_t length = std::bit_ceil(lags + head);
    const std::size_t stride = length / 2 + 4;
    const RealFft forward(length);
    // For each drive: its head and the samples that the head is laid on, each padded, and then their lines.
    Buffer<double> padded(2 * drives.size() * length);
    Buffer<Complex> lines(2 * drives.size() * stride);
    Buffer<double> energies(count);
    parallelFor(count, 4096, [&](std::size_t begin, std::size_t end) {
        std::fill_n(&energies[begin], end - begin, 0);
        for (std::size_t drive = 0; drive < drives.size(); ++drive) {
            double* const ofHead = &padded[2 * drive * length];
            double* const laidOn = ofHead + length;
            for (std::size_t i = std::max(begin, head); i < std::min(end, length); ++i)
                ofHead[i] = 0;
            for (std::size_t i = std::max(begin, lags + head - 1); i < std::min(end, length); ++i)
                laidOn[i] = 0;
            for (std::size_t i = begin; i < end; ++i) {
                const double value = drives[drive][first + i];
                energies[i] += value * value;
                if (i < head)
                    ofHead[i] = value;
                else if (i >= shortest && i - shortest < lags + head - 1)
                    laidOn[i - shortest] = value;
            }
        }
    });
    parallelFor(2 * drives.size() + 1, 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t task = begin; task < end; ++task)
            if (task < 2 * drives.size())
                forward.run(&padded[task * length], &lines[task * stride]);
            else
                std::partial_sum(energies.begin(), energies.end(), energies.begin());
    });
    parallelFor(length / 2 + 1, 2048, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            Pair<double> cross{0, 0};
            for (std::size_t own = line; own < lines.size(); own += 2 * stride)
                cross = plusConjProduct(cross, {lines[own].real(), lines[own].imag()},
                                        {lines[own + stride].real(), lines[own + stride].imag()});
            lines[line] = {cross.re, cross.im};
        }
    });
    const std::span<const double> energyUpTo = energies;
    const std::span<double> products = padded;
    RealFft(length, RealFft::Backward).run(lines.data(), products.data());
    const double allowed = (1 - likenessOfPeriods) * 2 * energyUpTo.back();
    const double scale = 2 / static_cast<double>(length);
    for (std::size_t lag = shortest; lag < shortest + lags; ++lag)
        if (!(energyUpTo[head - 1] + energyUpTo[lag + head - 1] - energyUpTo[lag - 1] -
                  scale * products[lag - shortest] >
              allowed))
            return true;
    return false;
}

std::optional<std::size_t> shortestRepeat(const SelfCorrelation& correlation)
{
    const std::vector<double>& byLag = correlation.byLag;
    // A period has a multiple among the long lags, where a slow sweep or narrow noise has lost all likeness.
    const double far = *std::max_element(byLag.begin() + std::ssize(byLag) / 2, byLag.end());
    if (!(far > (correlation.lines > mostLinesOfHum ? likenessOfPeriods : likenessOfTones)))
        return std::nullopt;
    // Any smooth signal resembles itself a few samples on. A sine has parted after a sixth of its cycle.
    constexpr double parted = 0.5;
    const auto apart = std::ranges::find_if(byLag, [](double value) { return value < parted; });
    const auto best = std::max_element(apart, byLag.end());
    if (best == byLag.end() || *best < far)
        return std::nullopt;
    // Noise decides among the multiples of the period, so take the first peak that is nearly as high.
    // A generator with its own clock repeats best after many periods, which must not leave too few rows.
    // A sine that has slipped by 1% of its cycle still has this likeness.
    constexpr double likenessAfterSlip = 0.998;
    const bool few = 2 * (best - byLag.begin()) > std::ssize(byLag);
    const double nearly =
        std::min(1 - beyondChance * (1 - *best), few ? std::min(*best, likenessAfterSlip) : *best) - 1e-9;
    const auto rise = std::find_if(apart, best, [nearly](double value) { return value >= nearly; });
    // Weak high frequencies make the top jagged, so the peak lasts until the signal has parted again.
    const auto fall = std::find_if(rise, byLag.end(), [](double value) { return value < parted; });
    auto period = static_cast<std::size_t>(std::max_element(rise, fall) - byLag.begin());
    // A multiple tells the length more exactly.
    for (std::size_t times = 2; times * (period + 1) < byLag.size() && times < period / 2; times *= 2) {
        const auto centre = byLag.begin() + static_cast<std::ptrdiff_t>(times * period);
        const auto step = static_cast<std::ptrdiff_t>(times);
        period += *(centre + step) > *centre ? 1 : *(centre - step) > *centre ? -1 : 0;
    }
    return period;
}

/// The sums that compare two stretches, over a spread sample of their length.
struct Likeness {
    double first = 0;
    double second = 0;
    double both = 0;

    [[nodiscard]] double correlation() const { return 2 * both / (first + second); }
};

Likeness compareStretches(std::span<const Drive> drives, std::size_t first, std::size_t second,
                          std::size_t length)
{
    Likeness sums;
    for (const std::size_t index : spreadIndices(length, 4096))
        for (const Drive& drive : drives) {
            sums.first += drive[first + index] * drive[first + index];
            sums.second += drive[second + index] * drive[second + index];
            sums.both += drive[first + index] * drive[second + index];
        }
    return sums;
}

std::vector<Excerpt> wholePeriods(const Recording& recording, std::span<const Drive> drives, std::size_t run,
                                  std::size_t length)
{
    // A period may itself begin quietly, for up to a quarter of its length.
    constexpr std::size_t partsOfLead = 4;
    const Excerpt active = activePart(recording, drives, run);
    std::vector<Excerpt> periods;
    for (std::size_t start = partsOfLead * active.start < length ? 0 : active.start;
         start + length <= recording.wholeRun(run).samples && start < active.start + active.samples;
         start += length)
        periods.push_back({run, start, length});
    const auto energy = [&](const Excerpt& period) {
        return compareStretches(drives, recording.indexOf(period), recording.indexOf(period), length).first;
    };
    // The generator may fade in and out, or stop within a period. A whole one has nine tenths of the
    // amplitude.
    constexpr double leastEnergy = 0.8;
    const double least = periods.empty() ? 0 : leastEnergy * energy(periods[(periods.size() - 1) / 2]);
    while (!periods.empty() && energy(periods.back()) < least)
        periods.pop_back();
    periods.erase(periods.begin(), std::ranges::find_if(periods, [&](const Excerpt& period) {
                      return energy(period) >= least;
                  }));
    return periods;
}

/// Of the lines above 0 Hz, strongest first.
std::vector<double> sortedPowers(const Drive& drive, std::size_t first, std::size_t length)
{
    const auto samples = makeFftArray<double>(length);
    const auto lines = makeFftArray<Complex>(length / 2 + 1);
    for (std::size_t i = 0; i < length; ++i)
        samples[i] = drive[first + i];
    RealFft(length).run(samples.get(), lines.get());
    std::vector<double> power(length / 2);
    std::transform(&lines[1], &lines[length / 2 + 1], power.begin(),
                   [](Complex line) { return std::norm(line); });
    std::ranges::sort(power, std::greater());
    return power;
}

/// A spread sample of the first `reach` of some samples.
class RepeatProbes {
public:
    RepeatProbes(std::span<const double> samples, std::size_t reach, std::size_t count)
        : m_samples(samples), m_places(spreadIndices(reach, count)), m_values(m_places.size())
    {
        std::ranges::transform(m_places, m_values.begin(), [&](std::size_t place) { return samples[place]; });
        // Unrelated values differ by twice their power, and a period's by under a quarter of that.
        m_allowed = varianceOf(m_values) * static_cast<double>(m_values.size()) / 2;
    }

    [[nodiscard]] bool repeatAfter(std::size_t lag) const
    {
        double apart = 0;
        for (std::size_t probe = 0; probe < m_values.size() && !(apart > m_allowed); ++probe)
            apart += std::pow(m_samples[m_places[probe] + lag] - m_values[probe], 2);
        return !(apart > m_allowed);
    }

private:
    std::span<const double> m_samples;
    std::vector<std::size_t> m_places;
    std::vector<double> m_values;
    double m_allowed = 0;
};

} // namespace

bool mayRepeatLate(const Recording& recording, std::span<const Drive> drives, std::size_t shortest,
                   std::size_t longest)
{
    const Excerpt active = activePart(recording, drives, 0);
    if (drives.empty() || active.samples < 2 * shortest)
        return false;
    // Probes beyond any fade-in.
    const std::span<const double> samples =
        recording.samplesOf(drives.front().series, active).subspan(active.samples / partsOfFade);
    // Noise passes a few probes at one lag in 200,000, and so at some lag of a long run. It never passes
    // many.
    const RepeatProbes few(samples, active.samples / 4, 32);
    const RepeatProbes many(samples, active.samples / 4, 1024);
    std::atomic<bool> found = false;
    parallelFor(std::min(longest, active.samples / 2) + 1 - shortest, 4096,
                [&](std::size_t begin, std::size_t end) {
                    for (std::size_t lag = shortest + begin; lag < shortest + end && !found; ++lag)
                        if (few.repeatAfter(lag) && many.repeatAfter(lag))
                            found = true;
                });
    return found;
}

std::string nameOfPeriod(const Recording& recording, const Drive& drive, Excerpt period)
{
    // Between a flat spectrum and that of a sawtooth.
    constexpr double mostFirstOverSecond = 3;
    // It takes more to tell that a tone moves.
    constexpr std::size_t crossingsOfTwoCycles = 4;
    const std::size_t first = recording.indexOf(period);
    const std::vector<double> power = sortedPowers(drive, first, period.samples);
    if (power[0] > purityOfSine * std::reduce(power.begin(), power.end()))
        return "Sine";
    const auto [low, high] = std::ranges::minmax(recording.samplesOf(drive.series, period));
    std::size_t between = 0;
    std::size_t crossings = 0;
    double last = drive.series.samples[first + period.samples - 1] - (low + high) / 2;
    for (const double sample : recording.samplesOf(drive.series, period)) {
        const double value = sample - (low + high) / 2;
        between += 4 * std::abs(value) < high - low ? 1 : 0;
        crossings += (value < 0) != (std::exchange(last, value) < 0) ? 1 : 0;
    }
    // A sine spends a third of its time in the middle half of its range, and a wave of two levels only its
    // edges.
    constexpr double mostOnEdges = 0.1;
    if (shareOf(between, period.samples) < mostOnEdges)
        return power[0] > 0.5 * std::reduce(power.begin(), power.end()) || crossings == 2 ? "Square wave"
                                                                                          : "Binary sequence";
    if (!findHolds(recording, {&drive, 1}, period).empty() && drive.levels.hasFewValues())
        return "Repeated steps";
    if (crossings > crossingsOfTwoCycles && hasSteadyAmplitude({&drive, 1}, first, period.samples))
        return "Repeated sweep";
    if (pausesOften(recording, drive, period))
        return "Repeated burst";
    // The second line of a sawtooth has a quarter of the power of its first.
    return mostFirstOverSecond * power[1] > power[0] ? "Multisine" : "Repeated waveform";
}

bool isOnePeriod(const Drive& drive, std::size_t length)
{
    // So many of the strongest lines need not be the drive.
    constexpr std::size_t offsetAndHum = 4;
    // Of the fifth strongest line: 20 dB down a line is still driven, and 40 dB down it is empty.
    constexpr double drivenPower = 0.01;
    constexpr double emptyPower = 1e-4;
    // Leakage falls with the distance, so it puts nine times as many lines between the two as above.
    constexpr double mostBetween = 0.005;
    // Noise leaves one line in 1,500 empty.
    constexpr double leastEmpty = 0.02;
    if (length < 2 * leastSamplesToRepeat)
        return false;
    const std::vector<double> power = sortedPowers(drive, 0, length);
    const auto over = [&](double share) {
        return static_cast<std::size_t>(std::ranges::lower_bound(power, share * power[4], std::greater()) -
                                        power.begin());
    };
    const auto driven = over(drivenPower);
    return shareOf(power.size() - over(emptyPower), power.size()) > leastEmpty &&
           shareOf(over(emptyPower) - driven, driven) <= mostBetween && driven > offsetAndHum;
}

std::optional<Periods> findPeriods(const Recording& recording, std::span<const Drive> drives,
                                   std::size_t reach)
{
    // A shorter one has only a line between 0 Hz and half the rate, or none.
    constexpr std::size_t shortestPeriod = 4;
    if (drives.empty() || recording.samples < leastSamplesToRepeat)
        return std::nullopt;
    const auto repeatIn = [&](std::size_t first, std::size_t count) {
        return count < leastSamplesToRepeat || !mayRepeatSoon(drives, first, std::min(count, reach))
                   ? std::nullopt
                   : shortestRepeat(selfCorrelation(drives, first, std::min(count, reach)));
    };
    const Excerpt active = activePart(recording, drives, 0);
    std::optional<std::size_t> length = repeatIn(0, recording.wholeRun(0).samples);
    // Silence, or a generator that fades in, spoils the likeness of the ends.
    if (const std::size_t edge = active.samples / partsOfFade;
        !length && recording.samples <= reachesInLongRun * (reach + active.start))
        length = repeatIn(active.start + edge, active.samples - 2 * edge);
    // Less silence than this spoils too little of the likeness to matter.
    constexpr double leastSilence = 0.02;
    if (!length && shareOf(active.samples, recording.samples) < 1 - leastSilence)
        length = repeatIn(active.start, active.samples);
    if (!length || *length < shortestPeriod)
        return std::nullopt;

    Periods periods{*length};
    for (std::size_t run = 0; run < recording.runs; ++run) {
        const std::vector<Excerpt> whole = wholePeriods(recording, drives, run, *length);
        if (whole.size() < 2)
            return std::nullopt;
        const std::vector<std::size_t> pairs = spreadIndices(whole.size() - 1, 32);
        const auto alike = std::ranges::count_if(pairs, [&](std::size_t pair) {
            const std::size_t first = recording.indexOf(whole[pair]);
            return compareStretches(drives, first, first + *length, *length).correlation() > likenessOfPair;
        });
        // A fault in one period spoils two pairs, which are a third of those among seven periods.
        if (3 * alike < 2 * std::ssize(pairs))
            return std::nullopt;
        periods.whole.insert(periods.whole.end(), whole.begin(), whole.end());
    }
    return periods;
}

std::optional<Periods> findRunsAsPeriods(const Recording& recording, std::span<const Drive> drives)
{
    const std::size_t length = recording.samples;
    if (drives.empty() || length < 2 * leastSamplesToRepeat || recording.runs < 2 ||
        !recording.lengths.empty())
        return std::nullopt;
    std::size_t repeats = 0;
    for (std::size_t run = 1; run < recording.runs; ++run)
        repeats += compareStretches(drives, (run - 1) * length, run * length, length).correlation() >
                           likenessOfPeriods
                       ? 1
                       : 0;
    const bool exact =
        std::ranges::any_of(drives, [&](const Drive& drive) { return isOnePeriod(drive, length); });
    if (2 * repeats < recording.runs && !exact)
        return std::nullopt;
    Periods periods{length, {}, exact};
    for (std::size_t run = 0; run < recording.runs; ++run)
        periods.whole.push_back({run, 0, length});
    return periods;
}

} // namespace pagefit
