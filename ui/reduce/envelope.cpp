#include "ui/reduce/envelope.h"

#include "compute/base/parallel.h"
#include "ui/reduce/pyramid.h"

#include <bit>
#include <cmath>

namespace pagefit {
namespace {

/// The pyramid then takes 4% of the memory of the samples.
constexpr std::size_t samplesPerBlock = 64;

Extent finiteExtentOf(std::span<const double> samples)
{
    Extent found;
    for (const double sample : samples)
        if (std::isfinite(sample))
            found.include(sample);
    return found;
}

} // namespace

Envelope::Envelope(std::span<const double> samples) : m_samples(samples)
{
    std::vector<Extent> blocks(samples.size() / samplesPerBlock);
    parallelFor(blocks.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t block = begin; block < end; ++block)
            blocks[block] = finiteExtentOf(samples.subspan(block * samplesPerBlock, samplesPerBlock));
    });
    m_levels = pyramidOver(std::move(blocks));
}

Extent Envelope::extent(std::size_t first, std::size_t end) const
{
    const std::size_t firstBlock = (first + samplesPerBlock - 1) / samplesPerBlock;
    const std::size_t endBlock = end / samplesPerBlock;
    if (firstBlock >= endBlock)
        return finiteExtentOf(m_samples.subspan(first, end - first));
    Extent found = finiteExtentOf(m_samples.first(firstBlock * samplesPerBlock).subspan(first));
    found.include(finiteExtentOf(m_samples.first(end).subspan(endBlock * samplesPerBlock)));
    visitPyramid(firstBlock, endBlock,
                 [&](std::size_t level, std::size_t index) { found.include(m_levels[level][index]); });
    return found;
}

std::vector<Extent> Envelope::parts(std::size_t first, std::size_t end, std::size_t count) const
{
    // An edge may move by a quarter of a part, to where the pyramid has a node.
    const std::size_t grain = std::bit_floor(std::max<std::size_t>((end - first) / count / 4, 1));
    std::vector<Extent> found(count);
    for (std::size_t part = 0, from = first; part < count; ++part) {
        const std::size_t to =
            part + 1 == count ? end
                              : std::max(from, (first + (end - first) * (part + 1) / count) / grain * grain);
        found[part] = extent(from, to);
        from = to;
    }
    return found;
}

} // namespace pagefit
