#include "compute/estimate/signals/hits.h"

#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"

#include <numeric>

namespace pagefit {
namespace {

/// A pulse under a fifth of another's height has 4% of its energy: it is neither a hit nor a bounce.
constexpr double leastPulse = 0.2;

/// Samples of one sign that stand out, counted through all runs.
struct Lobe {
    std::size_t start = 0;
    std::size_t end = 0;
    double height = 0;
    const Drive* drive = nullptr;
};

bool isImpulsive(const Drive& drive)
{
    // The strongest 1% of noise holds 8% of its energy, and that of hits over half.
    constexpr std::size_t partsOfStrongest = 100;
    // Weaker samples than this many times the mean cannot hold a tenth of that half, and need no sorting.
    constexpr double leastOverMean = 5;
    if (!drive.levels.isSpiky())
        return false;
    const std::size_t count = drive.series.samples.size();
    double total = 0;
    for (std::size_t index = 0; index < count; ++index)
        total += drive[index] * drive[index];
    std::vector<double> strong;
    for (std::size_t index = 0; index < count; ++index)
        if (const double energy = drive[index] * drive[index];
            energy * static_cast<double>(count) > leastOverMean * total)
            strong.push_back(energy);
    const auto end =
        strong.begin() + static_cast<std::ptrdiff_t>(std::min(strong.size(), count / partsOfStrongest + 1));
    std::nth_element(strong.begin(), end, strong.end(), std::greater());
    return 2 * std::accumulate(strong.begin(), end, 0.0) > total;
}

void addLobes(const Drive& drive, std::size_t runLength, std::vector<Lobe>& lobes)
{
    // Clear of the noise, and low enough for the least pulse of a hit a quarter as strong as the hardest.
    const double limit =
        std::clamp((neverByChance + 1) * drive.levels.noise / drive.levels.peak(), leastPulse / 4, 0.5);
    for (std::size_t index = 0; index < drive.series.samples.size(); ++index) {
        const double value = drive[index];
        if (std::abs(value) < limit)
            continue;
        if (lobes.empty() || lobes.back().end != index || index % runLength == 0 ||
            lobes.back().height * value < 0)
            lobes.push_back({index, index, 0, &drive});
        lobes.back().end = index + 1;
        if (std::abs(value) > std::abs(lobes.back().height))
            lobes.back().height = value;
    }
}

/// A pulse that follows sooner than this is a bounce, and not the next hit.
std::size_t shortestPause(const Recording& recording, std::span<const Lobe> lobes)
{
    std::vector<std::size_t> gaps;
    std::vector<std::size_t> tails;
    for (std::size_t index = 0; index < lobes.size(); ++index) {
        const std::size_t endOfRun = (lobes[index].start / recording.samples + 1) * recording.samples;
        if (index + 1 < lobes.size() && lobes[index + 1].start < endOfRun)
            gaps.push_back(lobes[index + 1].start - lobes[index].start);
        else
            tails.push_back(endOfRun - lobes[index].start);
    }
    const std::size_t longest = gaps.empty() ? 0 : std::ranges::max(gaps);
    // A gap under a quarter of the usual one is a bounce, so a tail must count as more than four gaps to show
    // one. It counts as no more than this, or a recorder that runs on would outweigh many true gaps.
    constexpr std::size_t mostGapsInTail = 5;
    for (const std::size_t tail : tails)
        gaps.push_back(std::min(tail, mostGapsInTail * longest));
    // Half of the time is spent in gaps as long as the usual one.
    std::ranges::sort(gaps);
    std::vector<std::size_t> spent(gaps.size());
    std::partial_sum(gaps.begin(), gaps.end(), spent.begin());
    const std::size_t usual = gaps[std::ranges::lower_bound(spent, spent.back() / 2) - spent.begin()];
    // No hammer stays in the air for half a second, and a rate of 1 may only mean that none was given.
    constexpr double longestBounceSeconds = 0.5;
    constexpr double longestBounceSamples = 256;
    // A filter rings for this many samples after a pulse.
    constexpr double ringingSamples = 32;
    const double surely = std::max(recording.rate * longestBounceSeconds, longestBounceSamples);
    return static_cast<std::size_t>(std::clamp(static_cast<double>(usual) / 4, ringingSamples, surely));
}

Hit hitOf(std::span<const Lobe> lobes, std::size_t runLength)
{
    const auto size = [](const Lobe& lobe) { return std::abs(lobe.height); };
    const double height = size(*std::ranges::max_element(lobes, {}, size));
    const Lobe& first =
        *std::ranges::find_if(lobes, [&](const Lobe& lobe) { return size(lobe) > leastPulse * height; });
    Hit hit{first.start / runLength, lobes.front().start % runLength, first.end - first.start, height};
    // A filter rings right after the pulse, and with both signs.
    for (const Lobe& lobe : lobes)
        if (lobe.drive == first.drive && lobe.start > first.end + hit.width + 2 &&
            lobe.height / first.height > std::max(hit.bounce, leastPulse)) {
            hit.bounce = lobe.height / first.height;
            hit.bounceAt = lobe.start % runLength;
        }
    return hit;
}

/// A spike on an input's sensor moves nothing.
bool outputResponds(const TimeSeries& output, std::size_t runLength, std::span<const Hit> hits)
{
    // Fewer samples leave a variance unsure by over half.
    constexpr std::size_t leastBefore = 8;
    double before = 0;
    double after = 0;
    for (const Hit& hit : hits) {
        // A pulse drives periods of twice its width and more. This holds eight of them, and a delay.
        const std::size_t response = 256 + 16 * hit.width;
        const std::size_t reach = std::min({hit.onset, runLength - hit.onset, response});
        const std::size_t at = hit.run * runLength + hit.onset;
        if (reach < leastBefore)
            continue;
        const std::size_t ahead = std::min(runLength - hit.onset, response);
        before += varianceOf(std::span(output.samples).subspan(at - reach, reach));
        after += varianceOf(std::span(output.samples).subspan(at, ahead));
    }
    // The response is at least as strong as all that was there before.
    return !(after < 2 * before);
}

} // namespace

std::vector<Hit> findHits(const Recording& recording, std::span<const Drive> drives)
{
    // A filter's ringing stays under a third of its pulse.
    constexpr double partsOfStrong = 3;
    std::vector<Lobe> lobes;
    for (const Drive& drive : drives)
        if (isImpulsive(drive))
            addLobes(drive, recording.samples, lobes);
    if (lobes.empty())
        return {};
    std::ranges::stable_sort(lobes, {}, &Lobe::start);
    const std::size_t pause = shortestPause(recording, lobes);
    std::vector<Hit> hits;
    std::vector<double> heights;
    std::size_t strongLobes = 0;
    for (std::size_t first = 0, end = 1; end <= lobes.size(); ++end) {
        const Lobe& last = lobes[end - 1];
        if (end < lobes.size() && lobes[end].start / recording.samples == last.start / recording.samples &&
            lobes[end].start < last.end + std::max(pause, 8 * (last.end - last.start)))
            continue;
        const auto group = std::span(lobes).subspan(first, end - first);
        hits.push_back(hitOf(group, recording.samples));
        heights.push_back(hits.back().height);
        strongLobes += std::ranges::count_if(group, [&](const Lobe& lobe) {
            return partsOfStrong * std::abs(lobe.height) > hits.back().height;
        });
        first = end;
    }
    // A short sweep or burst between long silences swings to and fro. Four cycles are no hit and its bounces.
    constexpr std::size_t mostLobesOfHit = 8;
    if (strongLobes > mostLobesOfHit * hits.size())
        return {};
    // A step with next to no time before it looks like a pulse from the level that follows.
    const Drive& drive = drives.front();
    if (std::ranges::all_of(hits, [&](const Hit& hit) {
            return hit.onset == 0 &&
                   std::abs(drive[hit.run * recording.samples]) > (1 - amplitudeOfOn) * hit.height &&
                   (hit.width > 1 || std::abs(drive.levels.median) > amplitudeOfOn * drive.levels.peak());
        }))
        return {};
    const double usual = medianOf(std::move(heights));
    std::erase_if(hits, [&](const Hit& hit) { return hit.height < leastPulse * usual; });
    const bool responds = std::ranges::any_of(recording.outputs, [&](const TimeSeries& output) {
        return outputResponds(output, recording.samples, hits);
    });
    return responds ? hits : std::vector<Hit>();
}

} // namespace pagefit
