#include "compute/solve/cuda/launch.cuh"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit {

void launchFit(const Plan& plan, const PageArrays& pages, const FitArrays& results, LaunchPlace& place)
{
    const bool wide = plan.family == KernelFamily::WideFit;
    if (plan.family == KernelFamily::SmallFit) {
        launchSmallFit(plan, pages, results, place.stream);
    } else if (!Grid(plan, pages.pages).fitsSharedMemory()) {
        if (wide)
            launchInOverflow<WideFit<OverflowTeam>>(plan, pages, results, place);
        else
            launchInOverflow<PageFit<OverflowTeam, 0>>(plan, pages, results, place);
    } else if (wide) {
        launchInSharedMemory<WideFit<SharedTeam>>(plan, pages, results, place.stream);
    } else {
        withFixedColumns<maxFixedColumns>(plan.columns, [&](auto fixed) {
            launchInSharedMemory<PageFit<SharedTeam, decltype(fixed)::value>>(plan, pages, results,
                                                                              place.stream);
        });
    }
}

} // namespace pagefit
