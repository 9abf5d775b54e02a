#pragma once

#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// What a card can do. Tests give a new card those of an old one.
struct CardLimits {
    std::size_t sharedBytes = leastSharedBytes; ///< for one block
    std::size_t multiprocessors = 1;
    double peakWork = 0;   ///< multiply-adds of doubles in a second
    bool watchdog = false; ///< it drives a display, and ends a kernel after two seconds
    std::size_t freeBytes = 0;
};

/// How pages are spread over blocks and launches. It changes no bit of a result.
struct LaunchPlan {
    unsigned threads = 0;
    std::size_t pagesPerBlock = 0;
    std::size_t bytesPerBlock = 0; ///< of workspaces
    bool inSharedMemory = false;   ///< otherwise they overflow into the card's memory
    std::size_t pagesPerLaunch = 0;
};

/// Throws GpuError where one page alone could trip the watchdog.
[[nodiscard]] LaunchPlan planLaunches(const Plan& plan, const CardLimits& limits);

} // namespace pagefit
