#include "compute/findings/marked_cells.h"

#include "compute/base/parallel.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace pagefit {

bool isSuspectRow(const Fit& fit, std::size_t row)
{
    return std::ranges::find(fit.summary.suspectRows, row) != fit.summary.suspectRows.end();
}

MarkedCells markedCells(const Fit& fit, std::size_t limit)
{
    MarkedCells marked;
    if (fit.outlier.empty())
        return marked;
    const std::size_t rows = fit.shape.rows;
    std::vector<std::uint8_t> suspect(rows);
    for (const std::size_t row : fit.summary.suspectRows)
        suspect[row] = 1;
    // A negated score and an index: ascending order is worst first, whatever the threads did.
    using Ranked = std::vector<std::pair<float, std::size_t>>;
    const auto keepWorst = [limit](Ranked& cells) {
        if (cells.size() > limit) {
            std::nth_element(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(limit), cells.end());
            cells.resize(limit);
        }
    };

    std::array<Ranked, 2> worst;
    std::mutex mutex;
    parallelFor(fit.shape.pages, 262144 / rows, [&](std::size_t begin, std::size_t end) {
        std::array<Ranked, 2> found;
        forEachMark(fit.outlier, begin * rows, end * rows, [&](std::size_t cell) {
            if (fit.excited[cell / rows] != 0)
                found[suspect[cell % rows]].emplace_back(-fit.score[cell], cell);
        });
        const std::scoped_lock lock(mutex);
        marked.strays += found[0].size();
        marked.count += found[0].size() + found[1].size();
        for (std::size_t kind = 0; kind < worst.size(); ++kind) {
            worst[kind].insert(worst[kind].end(), found[kind].begin(), found[kind].end());
            keepWorst(worst[kind]);
        }
    });
    worst[0].insert(worst[0].end(), worst[1].begin(), worst[1].end());
    std::ranges::sort(worst[0]);
    for (const auto& ranked : worst[0])
        marked.worst.push_back({ranked.second / rows, ranked.second % rows});
    return marked;
}

} // namespace pagefit
