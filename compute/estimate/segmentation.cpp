#include "compute/estimate/segmentation.h"

#include "compute/base/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace pagefit {
namespace {

Segmentation cutInto(const RecordingSize& size, std::size_t length, double overlap)
{
    // The nudge keeps a product such as 0.29 * 100 from rounding down to 28.
    const auto shared = static_cast<std::size_t>(overlap * static_cast<double>(length) + 1e-6);
    const std::size_t hop = length - std::min(shared, length - 1);
    Segmentation cut{.length = length,
                     .hop = hop,
                     .perRun = (size.samples - length) / hop + 1,
                     .pages = length / 2 + 1,
                     .resolution = size.rate / static_cast<double>(length)};
    for (std::size_t run = 0; run < size.runs; ++run) {
        const std::size_t samples = size.lengthOf(run);
        cut.rows += samples < length ? 0 : (samples - length) / hop + 1;
        cut.leftOver += samples < length ? samples : (samples - length) % hop;
    }
    return cut;
}

std::size_t defaultSegmentLength(const RecordingSize& size, double overlap)
{
    constexpr std::size_t longest = 65536;
    constexpr std::size_t shortest = 16;
    const std::size_t enoughRows = std::max<std::size_t>(32, 8 * size.inputs);
    std::size_t length = std::min(size.samples, longest);
    while (length > shortest && cutInto(size, length, overlap).rows < enoughRows)
        length = std::bit_floor(length - 1);
    return length;
}

} // namespace

void requireUsable(const RecordingSize& size, const SpectrumSettings& settings)
{
    if (!(size.rate > 0) || !std::isfinite(size.rate))
        throw InputError(fmt::format("The sample rate is {} Hz.", size.rate),
                         {{"Give a positive one", {{"rate"}}}});
    if (const double overlap = settings.overlap.value_or(0); !(overlap >= 0 && overlap < 1))
        throw InputError(
            fmt::format("The overlap is {}. Give a fraction from 0 to below 1, such as 0.5.", overlap));
    if (size.samples < shortestSegment)
        throw InputError(
            fmt::format("A run has only {} samples, and a segment needs {}.", size.samples, shortestSegment),
            {{"Choose longer channels, or say which axis is time", {{"axes"}}}});
    if (const std::size_t length = settings.segment.value_or(size.samples);
        length < shortestSegment || length > size.samples)
        throw InputError(
            fmt::format("A run of {} samples cannot be cut into segments of {}.", size.samples, length),
            {{fmt::format("Give a segment from {} to {}", shortestSegment, size.samples), {{"segment"}}}});
}

Segmentation planSegments(const RecordingSize& size, const SpectrumSettings& settings)
{
    requireUsable(size, settings);
    const double overlap = settings.overlap.value_or(defaultOverlap);
    const std::size_t length = settings.segment ? *settings.segment : defaultSegmentLength(size, overlap);
    const Segmentation cut = cutInto(size, length, overlap);
    if (cut.rows > maxRows)
        throw InputError(fmt::format("Segments of {} samples would make {} rows, and the limit is {}.",
                                     length, cut.rows, maxRows),
                         {{"Take longer segments", {{"segment"}}}, {"Take less overlap", {{"overlap"}}}});
    return cut;
}

std::vector<Excerpt> segmentsOf(const RecordingSize& size, const Segmentation& plan)
{
    std::vector<Excerpt> rows;
    for (std::size_t run = 0; run < size.runs; ++run)
        for (std::size_t start = 0; start + plan.length <= size.lengthOf(run); start += plan.hop)
            rows.push_back({run, start, plan.length});
    return rows;
}

} // namespace pagefit
