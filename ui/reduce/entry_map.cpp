#include "ui/reduce/entry_map.h"

#include "compute/base/parallel.h"

namespace pagefit {

std::vector<float> entryMap(const ResponseData& data, std::span<const double> edges)
{
    const Response& response = data.response;
    const PageAxis& axis = *data.axis;
    const EntryOrder order{response.inputs.size(), response.outputs.size()};
    const std::size_t stretches = edges.size() - 1;
    std::vector<float> map(response.entries() * stretches, -1);
    std::vector<std::pair<std::size_t, std::size_t>> positions;
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
        const std::size_t nearest = axis.nearestPosition((edges[stretch] + edges[stretch + 1]) / 2);
        positions.emplace_back(std::min(axis.firstFrom(edges[stretch]), nearest),
                               std::max(axis.firstFrom(edges[stretch + 1]), nearest + 1));
    }
    parallelFor(response.entries(), 16, [&](std::size_t begin, std::size_t end) {
        std::vector<double> powers(axis.size());
        for (std::size_t row = begin; row < end; ++row) {
            const std::size_t entry = response.entry(0, order.input(row), order.output(row));
            for (std::size_t position = 0; position < axis.size(); ++position) {
                const std::size_t page = axis.pageAt(position);
                const double power = std::norm(response.x[page * response.entries() + entry]);
                powers[position] = data.excited()[page] != 0 && std::isfinite(power) ? power : -1;
            }
            const double peak = std::ranges::max(powers);
            for (std::size_t stretch = 0; stretch < stretches && peak > 0; ++stretch)
                if (const double power = *std::max_element(&powers[positions[stretch].first],
                                                           powers.data() + positions[stretch].second);
                    power >= 0)
                    map[row * stretches + stretch] = static_cast<float>(std::sqrt(power / peak));
        }
    });
    return map;
}

} // namespace pagefit
