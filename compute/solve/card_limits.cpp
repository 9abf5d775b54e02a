#include "compute/solve/card_limits.h"

#include "compute/solve/gpu.h"
#include "compute/solve/kernel/work.h"

#include <algorithm>

namespace pagefit {

LaunchPlan planLaunches(const Plan& plan, const CardLimits& limits)
{
    const int team = plan.order.threads();
    LaunchPlan launch{static_cast<unsigned>(std::max(team, warpThreads))};
    launch.pagesPerBlock = launch.threads / team;
    launch.bytesPerBlock = launch.pagesPerBlock * plan.size * sizeof(double);
    launch.inSharedMemory = launch.bytesPerBlock <= limits.sharedBytes;

    // Hard pages, and threads that wait for others, can take this many times the work's time at the peak.
    constexpr double slack = 20;
    constexpr double launchSeconds = 0.1;
    constexpr double longestSeconds = 1;
    const Shape shape{static_cast<std::size_t>(plan.rows), static_cast<std::size_t>(plan.columns),
                      static_cast<std::size_t>(plan.outputs)};
    const double work = plan.family == KernelFamily::PageSearch ? searchWork(shape) : fitWork(shape);
    const auto multiprocessors = static_cast<double>(limits.multiprocessors);
    const double blockSeconds =
        slack * work * static_cast<double>(launch.pagesPerBlock) * multiprocessors / limits.peakWork;
    if (limits.watchdog && blockSeconds > longestSeconds)
        throw GpuError("One page is too much work for a card that drives a display. Use the CPU.");

    auto blocks =
        static_cast<std::size_t>(std::clamp(launchSeconds / blockSeconds, 1.0, 1e6) * multiprocessors);
    constexpr std::size_t overflowBytes = std::size_t{256} << 20;
    if (!launch.inSharedMemory)
        blocks = std::clamp<std::size_t>(std::min(overflowBytes, limits.freeBytes / 8) / launch.bytesPerBlock,
                                         1, blocks);
    launch.pagesPerLaunch = blocks * launch.pagesPerBlock;
    return launch;
}

} // namespace pagefit
