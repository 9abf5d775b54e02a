#include "compute/solve/card_limits.h"

#include "compute/solve/gpu.h"
#include "compute/solve/kernel/work.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace pagefit {
namespace {

/// The blocks that one launch should have, if each has this much work and so many can share it.
std::size_t blocksPerLaunch(double work, double sharing, const CardLimits& limits)
{
    // Hard pages, and threads that wait for others, can take this many times the work's time at the peak.
    constexpr double slack = 20;
    constexpr double launchSeconds = 0.1;
    constexpr double longestSeconds = 1;
    const auto multiprocessors = static_cast<double>(limits.multiprocessors);
    const double blockSeconds = slack * work * multiprocessors / limits.peakWork;
    sharing = std::min(sharing, multiprocessors);
    if (limits.watchdog && blockSeconds / sharing > longestSeconds)
        throw GpuError("One page is too much work for a card that drives a display. Use the CPU.");
    return static_cast<std::size_t>(
        std::max(std::clamp(launchSeconds / blockSeconds, 1 / sharing, 1e6) * multiprocessors, 1.0));
}

/// A ProductSide keeps its steps in 32 bits.
bool canReadInPlace(const Plan& plan, const PageArrays& pages, const Matrices& side)
{
    constexpr std::ptrdiff_t longestStep = std::numeric_limits<int>::max();
    return !pages.altersRows() && isComplex(side.element) == (plan.parts == 2) &&
           std::max(std::abs(side.rowStep), std::abs(side.columnStep)) < longestStep;
}

/// Fitted to timings of every team on some 100 shapes. Small teams share a warp's instructions among several
/// pages, and a whole warp has the tensor cores, which pay with several outputs.
int threadsForProducts(const Plan& plan)
{
    const Shape shape = plan.shape();
    const std::size_t values = plan.order.blockRows * (shape.columns + shape.outputs) +
                               shape.columns * (shape.columns + 3 * shape.outputs);
    if (values <= (shape.outputs <= 2 && shape.rows < 2 * shape.columns ? 600 : 500))
        return values <= 170 ? 4 : 8;
    const bool fewSums = plan.parts == 1 ? shape.outputs <= (shape.columns <= 12 ? 8 : 4)
                                         : shape.outputs == 1 && shape.rows < 2 * shape.columns;
    if (values <= 1000 && fewSums)
        return 16;
    return static_cast<int>(std::clamp<std::size_t>(std::bit_ceil(plan.parts * values / 80), warpThreads,
                                                    values <= 7000 ? maxTeamThreads / 2 : maxTeamThreads));
}

/// A page that has a multiprocessor to itself gets threads for all its outputs at once.
Plan layOutForOutputs(const Plan& tiled, const CardLimits& limits)
{
    const Plan staged = layOutStaged(tiled);
    if (staged.parts == 1 || staged.columns > maxFixedColumns || staged.outputs <= maxTeamThreads ||
        2 * sizeof(double) * staged.size <= limits.sharedBytes)
        return staged;
    return layOut(staged.shape(), {staged.order.blockRows, 1, 2 * maxTeamThreads}, staged.family);
}

/// A warp takes its pages' columns in rounds, of which the first also makes the factor.
int threadsForSquare(const Plan& plan)
{
    const auto cost = [&](int pages) {
        const int rounds = (plan.columns + plan.outputs - 1) / (warpThreads / pages) + 1;
        return (2.0 + rounds) / pages;
    };
    // With more, a multiprocessor would have too few warps.
    constexpr int doublesPerWarp = 3072;
    int best = 1;
    for (int pages = 2; pages * plan.columns <= warpThreads && pages * plan.size <= doublesPerWarp; ++pages)
        best = cost(pages) < cost(best) ? pages : best;
    return warpThreads / best;
}

/// Whether the passes over a page's chunks can take their operands straight from it.
bool hasPlainChunks(const Plan& plan, const PageArrays& pages)
{
    return plan.chunks > 1 && pages.a.element == pages.b.element && canReadInPlace(plan, pages, pages.a) &&
           canReadInPlace(plan, pages, pages.b);
}

} // namespace

bool suitsThreads(const Plan& plan, const PageArrays& pages, const CardLimits& limits)
{
    // A thread is slow on its own, so the check needs two warps of them for each multiprocessor.
    return hasPlainChunks(plan, pages) && plan.columns <= maxThreadColumns &&
           pages.pages * plan.chunks * plan.outputs >= 2 * warpThreads * limits.multiprocessors;
}

bool canStream(const Plan& plan, const PageArrays& pages)
{
    constexpr int realsOfTile = 8;
    // Complex doubles need no widening, and are quicker staged.
    return hasPlainChunks(plan, pages) && plan.columns <= maxStagedColumns &&
           plan.parts * plan.outputs <= realsOfTile && pages.a.element != Element::Complex128;
}

LaunchPlan planLaunches(const Plan& plan, const CardLimits& limits)
{
    const int team = plan.order.threads();
    LaunchPlan launch{static_cast<unsigned>(std::max(team, warpThreads))};
    launch.pagesPerBlock = launch.threads / team;
    launch.bytesPerBlock = launch.pagesPerBlock * plan.size * sizeof(double);
    launch.inSharedMemory = launch.bytesPerBlock <= limits.sharedBytes;

    const double work = (plan.family == KernelFamily::PageSearch ? searchWork : fitWork)(plan.shape());
    std::size_t blocks = blocksPerLaunch(work * static_cast<double>(launch.pagesPerBlock), 1, limits);
    constexpr std::size_t overflowBytes = std::size_t{256} << 20;
    if (!launch.inSharedMemory)
        blocks = std::clamp<std::size_t>(std::min(overflowBytes, limits.freeBytes / 8) / launch.bytesPerBlock,
                                         1, blocks);
    // The kernels count the pages of a launch in an int.
    launch.pagesPerLaunch = std::min<std::size_t>(blocks, 1 << 25) * launch.pagesPerBlock;
    return launch;
}

Plan planOnCard(Shape shape, const PageArrays& pages, const CardLimits& limits)
{
    const auto fits = [&](const Plan& staged) {
        return std::max(warpThreads / staged.order.threads(), 1) * staged.size * sizeof(double) <=
               limits.sharedBytes;
    };
    const Plan plan = planFit(shape, pages.parts());
    if (plan.family == KernelFamily::SquareFit)
        return layOutSquare(shape, threadsForSquare(plan), plan.parts);
    const bool tiled = plan.family == KernelFamily::TiledFit;
    // A team that keeps to itself and to shared memory has far less to keep track of.
    if (plan.chunks == 1 && plan.order.chains == 1 && plan.columns <= maxStagedColumns &&
        (tiled || plan.family == KernelFamily::PageFit)) {
        const Plan byProducts = layOut(shape, {plan.order.blockRows, 1, threadsForProducts(plan)},
                                       KernelFamily::PageFit, plan.parts);
        if (const Plan staged = byProducts.suitsProducts() ? byProducts
                                : tiled                    ? layOutForOutputs(plan, limits)
                                                           : plan;
            fits(staged))
            return staged;
    }
    if (tiled)
        return layOutTiles(plan, 4, plan.columns > maxStagedColumns && canReadInPlace(plan, pages, pages.a));
    // Only complex kernels overflow.
    return fits(plan) ? plan : planFit(shape);
}

TileLaunch planTileLaunch(const Plan& plan, std::size_t pages, const CardLimits& limits, bool byThreads)
{
    const std::size_t mostTeams = limits.cooperates && plan.isShareable() ? plan.mostTeams() : 1;
    const std::size_t room = std::min(std::size_t{1} << 30, limits.freeBytes / 8) / sizeof(double);
    pages = std::min(pages, blocksPerLaunch(fitWork(plan.shape()), static_cast<double>(mostTeams), limits));
    if (mostTeams > 1)
        pages = std::clamp<std::size_t>(room / (plan.spareSize() + plan.size), 1, pages);

    // The teams that a multiprocessor has room for, if each takes so many doubles of its shared memory.
    constexpr std::size_t ownShared = Crews::stateSize + Crews::cornerSize;
    const auto roomWith = [&](std::size_t doubles) {
        constexpr std::size_t driversBytes = 1024;
        return limits.sharedBytes / ((ownShared + doubles) * sizeof(double) + driversBytes);
    };
    // Those that it then runs at once, so that they take all its warps between them.
    constexpr std::size_t mostWarps = maxTileThreads / warpThreads;
    const auto residentWith = [&](std::size_t doubles, std::size_t leastWarps, std::size_t teams) {
        const std::size_t most = std::min(roomWith(doubles), (teams - 1) / limits.multiprocessors + 1);
        return mostWarps / std::max((mostWarps - 1) / most + 1, leastWarps);
    };

    Crews crews{.blockIsShared = !byThreads && roomWith(plan.blockSize()) > 0, .byThreads = byThreads};
    std::size_t shared = crews.blockIsShared ? plan.blockSize() : 0;
    crews.perTeam = plan.whitenedSize() + plan.blockSize() - shared;
    // A crew's first team does the algebra alone, and so should be large for a large factor.
    const std::size_t crewWarps =
        plan.columns >= 192 ? mostWarps : std::min(plan.columns * plan.parts / 12 + 1, 4);
    std::size_t resident = residentWith(shared, crewWarps, pages * mostTeams);
    const std::size_t teams = std::min(room / crews.perTeam, resident * limits.multiprocessors);
    crews.teams = static_cast<int>(std::clamp<std::size_t>(teams / pages, 1, mostTeams));
    crews.count = static_cast<int>(pages);
    crews.workspaceIsShared =
        crews.teams == 1 && roomWith(shared + plan.size) >= (pages > limits.multiprocessors ? 2 : 1);
    shared += crews.workspaceIsShared ? plan.size : 0;
    crews.perCrew = plan.spareSize() + (crews.workspaceIsShared ? 0 : plan.size);
    if (crews.teams == 1) {
        resident = residentWith(shared, crews.workspaceIsShared ? 1 : 4, pages);
        crews.count = static_cast<int>(std::clamp<std::size_t>(
            room / (crews.perCrew + crews.perTeam), 1, std::min(pages, resident * limits.multiprocessors)));
    }
    return {crews, static_cast<unsigned>(mostWarps / resident * warpThreads),
            (ownShared + shared) * sizeof(double), pages};
}

} // namespace pagefit
