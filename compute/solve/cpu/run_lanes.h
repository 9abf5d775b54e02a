#pragma once

#include "compute/base/parallel.h"
#include "compute/solve/cpu/lane_team.h"
#include "compute/solve/cpu/lane_workspace.h"

namespace pagefit {

/// Inlining everything, with the arguments as local copies, lets the compiler see that no vector store can
/// change them.
template <class Team, class Kernel, class Results>
[[gnu::flatten, gnu::noinline]] void runLanes(Plan plan, PageArrays pages, Results results, PageRange range,
                                              Lanes* workspace)
{
    for (std::size_t page = range.first; page < range.end(); page += laneCount) {
        Team team(plan, pages, page, pagesFrom(plan, pages, page + laneCount), workspace);
        Kernel(team, plan, pages, results).run();
    }
}

template <class Team, class Kernel, class Results>
void runOnAllCores(const Plan& plan, const PageArrays& pages, const Results& results)
{
    // A piece should outweigh the cost of handing it to a thread.
    const std::size_t values = static_cast<std::size_t>(plan.rows) * (plan.columns + plan.outputs) + 32;
    parallelFor(pages.pages, laneCount * (4096 / values + 1), [&](std::size_t begin, std::size_t end) {
        const LaneWorkspace workspace(static_cast<std::size_t>(plan.size) * laneCount);
        runLanes<Team, Kernel>(plan, pages, results, {begin, end - begin}, workspace.as<Lanes>());
    });
}

} // namespace pagefit
