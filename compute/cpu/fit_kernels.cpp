#include "compute/cpu/kernels.h"
#include "compute/cpu/output_slices.h"
#include "compute/cpu/run_lanes.h"
#include "compute/kernel/dispatch.h"
#include "compute/kernel/page_fit.h"
#include "compute/kernel/wide_fit.h"

namespace pagefit {
namespace {

template <class Kernel>
void fitRowBlocks(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    const Plan firstSlice = planSlice(plan);
    if (firstSlice.outputs == plan.outputs) {
        runOnAllCores<Kernel>(plan, pages, results);
        return;
    }
    withWorkspaces(plan, pages.pages, [&](PageRange range, Lanes* workspace) {
        for (std::size_t page = range.first; page < range.end(); page += laneCount)
            fitInSlices(firstSlice, pages, results,
                        {page, std::min<std::size_t>(laneCount, range.end() - page)},
                        [&](const Plan& slice, const PageArrays& part, const FitArrays& own,
                            const PageArrays& following) {
                            runLanes<Kernel>(slice, part, own, {0, part.pages}, following, workspace);
                        });
    });
}

} // namespace

void fitOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    if (plan.family == KernelFamily::SmallFit) {
        fitSmallPagesOnCpu(plan, pages, results);
        return;
    }
    if (plan.family == KernelFamily::WideFit) {
        runOnAllCores<WideFit<LaneTeam>>(plan, pages, results);
        return;
    }
    // With more columns, one output's sums no longer fit in sixteen registers, and tiles are faster.
    withFixedColumns<6>(plan.columns, [&](auto fixed) {
        fitRowBlocks<PageFit<LaneTeam, decltype(fixed)::value>>(plan, pages, results);
    });
}

} // namespace pagefit
