#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// What a card can do. Tests give a new card those of an old one.
struct CardLimits {
    std::size_t sharedBytes = leastSharedBytes; ///< for one block
    std::size_t multiprocessors = 1;
    double peakWork = 0;   ///< multiply-adds of doubles in a second
    bool watchdog = false; ///< it drives a display, and ends a kernel after two seconds
    std::size_t freeBytes = 0;
    bool cooperates = false;  ///< it can promise to run all blocks of a launch at once
    bool tensorCores = false; ///< for doubles; they are used only once they have passed their trial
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

/// With the 168 registers that each needs, so many threads fill a multiprocessor.
inline constexpr int maxTileThreads = 384;
/// A thread has the registers for its sums with so many columns.
inline constexpr int maxThreadColumns = 6;
/// Of the matrices on which the tensor cores are tried.
inline constexpr int trialSide = 30;

/// Where the teams of a crew meet. Each word has a line of the cache to itself.
struct Mailbox {
    alignas(128) unsigned long long notice;
    alignas(128) unsigned done;
};

/// The blocks of a launch of TiledFit, and their memory. Sizes count doubles.
struct Crews {
    /// Each block's shared memory starts with these two.
    static constexpr int stateSize = 56;
    static constexpr int cornerSize = 144;

    int count = 1;
    int teams = 1; ///< in each
    bool workspaceIsShared = false;
    bool blockIsShared = false;
    bool tensorCores = false;
    bool streams = false;    ///< canStream(), on tensor cores
    bool byThreads = false;  ///< suitsThreads()
    std::size_t perCrew = 0; ///< of `memory`, where those of all crews come first
    std::size_t perTeam = 0;
    double* memory = nullptr;
    Mailbox* mailboxes = nullptr;
};

struct TileLaunch {
    Crews crews;
    unsigned threads = 0;
    std::size_t sharedBytes = 0;
    std::size_t pages = 0;
};

/// The quickest of the plans with the bits of planFit(), for pages with these types, steps and rows left out.
[[nodiscard]] Plan planOnCard(Shape shape, const PageArrays& pages, const CardLimits& limits);

/// Whether the warps of TiledFit can take these pages' chunks each by itself (cuda/streamed_chunk.cuh), and
/// are quicker so.
[[nodiscard]] bool canStream(const Plan& plan, const PageArrays& pages);

/// The same for its threads, with a column of a chunk each (cuda/thread_chunk.cuh).
[[nodiscard]] bool suitsThreads(const Plan& plan, const PageArrays& pages, const CardLimits& limits);

/// The next launch of TiledFit, which takes the first of so many pages. Throws as planLaunches() does.
[[nodiscard]] TileLaunch planTileLaunch(const Plan& plan, std::size_t pages, const CardLimits& limits,
                                        bool byThreads = false);

} // namespace pagefit
