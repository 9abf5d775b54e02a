#include "io/import/recording/samples.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/base/platform.h"
#include "io/files/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>

namespace pagefit {
namespace {

/// A stretch of an array that holds `width` values for each moment, of which some are wanted.
struct SampleSlab {
    struct Lane {
        std::size_t offset;
        double* samples;
    };

    const Array* array = nullptr;
    std::size_t first = 0;
    std::size_t width = 1;
    std::size_t moments = 0;
    std::vector<Lane> lanes;

    void read(std::size_t begin, std::size_t end) const
    {
        end = std::min(end, moments);
        if (begin >= end)
            return;
        if (width == 1 && lanes.size() == 1)
            return array->readReal(first + begin, {lanes[0].samples + begin, end - begin});
        const std::size_t piece = std::max<std::size_t>(65536 / width, 1);
        Buffer<double> stored;
        for (; begin < end; begin += piece) {
            const std::size_t count = std::min(piece, end - begin);
            stored.resize(count * width);
            array->readReal(first + begin * width, stored);
            for (const Lane& lane : lanes)
                for (std::size_t i = 0; i < count; ++i)
                    lane.samples[begin + i] = stored[i * width + lane.offset];
        }
    }
};

void requireMemoryForSamples(std::span<const RecordedChannel> channels, std::size_t samples)
{
    std::uint64_t bytes = 0;
    for (const RecordedChannel& channel : channels) {
        bytes += channel.runs.size() * samples * sizeof(double);
        if (bytes > allowedMemory())
            throw InputError(
                fmt::format("With {}, the samples would take {} of memory, and this machine has {}. "
                            "Choose fewer channels, or a shorter recording.",
                            channel.where(), bytesText(bytes), bytesText(allowedMemory())));
    }
}

} // namespace

std::vector<Buffer<double>> readChannels(std::span<const RecordedChannel> channels, std::size_t samples,
                                         const Progress& progress)
{
    requireMemoryForSamples(channels, samples);
    std::vector<Buffer<double>> series(channels.size());
    std::map<const Array*, std::map<std::size_t, SampleSlab>> slabs;
    for (std::size_t i = 0; i < channels.size(); ++i) {
        series[i].resize(channels[i].runs.size() * samples);
        double* next = series[i].data();
        for (const RecordedChannel::Run& run : channels[i].runs) {
            const std::size_t offset = run.first % run.stride;
            const SampleSlab slab{run.array.get(), run.first - offset, run.stride, run.samples};
            std::fill(next + std::min(run.samples, samples), next + samples, NAN);
            slabs[slab.array].try_emplace(slab.first, slab).first->second.lanes.push_back({offset, next});
            next += samples;
        }
    }
    std::vector<const SampleSlab*> anyOrder;
    std::vector<const std::map<std::size_t, SampleSlab>*> inOrder;
    for (const auto& [array, ofArray] : slabs) {
        if (array->readsInOrder())
            inOrder.push_back(&ofArray);
        else
            for (const auto& [first, slab] : ofArray)
                anyOrder.push_back(&slab);
    }

    constexpr std::size_t stretch = 65536;
    std::atomic<std::size_t> samplesRead = 0;
    const auto allSamples = static_cast<double>(channels.size() * series.front().size());
    const auto readStretch = [&](const SampleSlab& slab, std::size_t begin) {
        const std::size_t end = std::min(begin + stretch, samples);
        slab.read(begin, end);
        progress.report("Reading",
                        static_cast<double>(samplesRead += slab.lanes.size() * (end - begin)) / allSamples);
    };
    parallelFor(inOrder.size(), 1, [&](std::size_t first, std::size_t end) {
        for (const auto* ofArray : std::span(inOrder).subspan(first, end - first))
            for (const auto& entry : *ofArray)
                for (std::size_t begin = 0; begin < samples; begin += stretch)
                    readStretch(entry.second, begin);
    });
    // The other channels move through time together, since recorders interleave them in the file.
    for (std::size_t begin = 0; begin < samples; begin += stretch)
        parallelFor(anyOrder.size(), 1, [&](std::size_t first, std::size_t end) {
            for (std::size_t slab = first; slab < end; ++slab)
                readStretch(*anyOrder[slab], begin);
        });
    for (std::size_t i = 0; i < channels.size(); ++i)
        for (std::size_t run = 0; run < channels[i].runs.size(); ++run)
            if (const double factor = channels[i].runs[run].factor; factor != 1)
                for (double& sample : std::span(series[i]).subspan(run * samples, samples))
                    sample *= factor;
    return series;
}

ChannelPreview previewChannel(const RecordedChannel& channel, std::size_t stretches, const Progress& progress)
{
    const Buffer<double> samples =
        std::move(readChannels({&channel, 1}, channel.samples(), progress).front());
    stretches = std::min(stretches, samples.size());
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    ChannelPreview preview{.least = none, .greatest = none};
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
        double low = std::numeric_limits<double>::infinity();
        double high = -low;
        const std::size_t end = (stretch + 1) * samples.size() / stretches;
        for (std::size_t i = stretch * samples.size() / stretches; i < end; ++i) {
            if (std::isfinite(samples[i])) {
                low = std::min(low, samples[i]);
                high = std::max(high, samples[i]);
            }
        }
        preview.low.push_back(low <= high ? low : none);
        preview.high.push_back(low <= high ? high : none);
        preview.least = std::fmin(preview.least, preview.low.back());
        preview.greatest = std::fmax(preview.greatest, preview.high.back());
    }
    return preview;
}

} // namespace pagefit
