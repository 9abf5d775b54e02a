#include "compute/estimate/glimpses.h"

#include "compute/estimate/many_samples.h"

namespace pagefit {

Glimpses::Glimpses(SeriesList series, std::span<const Excerpt> parts)
    : m_places((series.front()->size() + blockLength - 1) / blockLength, -1)
{
    std::vector<std::size_t> starts;
    for (const Excerpt& part : parts)
        for (std::size_t block = part.start / blockLength; block * blockLength < part.end(); ++block)
            if (m_places[block] < 0) {
                m_places[block] = static_cast<std::int32_t>(starts.size());
                starts.push_back(block * blockLength);
            }
    m_blocks = starts.size();
    m_samples = samplesAt(series, starts, blockLength);
}

} // namespace pagefit
