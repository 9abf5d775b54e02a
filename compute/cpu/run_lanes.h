#pragma once

#include "compute/buffer.h"
#include "compute/cpu/lane_team.h"
#include "compute/parallel.h"

#include <memory>

namespace pagefit {

/// Inlining everything, with the arguments as local copies, lets the compiler see that no vector store can
/// change them.
template <class Kernel, class Results>
[[gnu::flatten, gnu::noinline]] void runLanes(Plan plan, PageArrays pages, Results results, PageRange range,
                                              PageArrays following, Lanes* workspace)
{
    for (std::size_t page = range.first; page < range.end(); page += laneCount) {
        const bool last = page + laneCount >= range.end();
        LaneTeam team(plan, pages, page, last ? following : pagesFrom(plan, pages, page + laneCount),
                      workspace);
        Kernel(team, plan, pages, results).run();
    }
}

/// Calls body(range, workspace) on all cores, for ranges that tile the pages.
template <class Body>
void withWorkspaces(const Plan& plan, std::size_t pages, Body body)
{
    // A piece should outweigh the cost of handing it to a thread.
    const std::size_t values = static_cast<std::size_t>(plan.rows) * (plan.columns + plan.outputs) + 32;
    parallelFor(pages, laneCount * (4096 / values + 1), [&](std::size_t begin, std::size_t end) {
        // A pair of vectors may need more alignment than a Buffer has.
        Buffer<double> workspace(static_cast<std::size_t>(plan.size + 2) * laneCount);
        void* start = workspace.data();
        std::size_t room = workspace.size() * sizeof(double);
        std::align(alignof(Pair<Lanes>), plan.size * sizeof(Lanes), start, room);
        body(PageRange{begin, end - begin}, static_cast<Lanes*>(start));
    });
}

template <class Kernel, class Results>
void runOnAllCores(const Plan& plan, const PageArrays& pages, const Results& results)
{
    withWorkspaces(plan, pages.pages, [&](PageRange range, Lanes* workspace) {
        runLanes<Kernel>(plan, pages, results, range, pagesFrom(plan, pages, range.end()), workspace);
    });
}

} // namespace pagefit
