#include "compute/solve/kernel/plan.h"

#include "compute/base/errors.h"

#include <algorithm>
#include <bit>

namespace pagefit {
namespace {

// These figures, and the rules below, were fitted to timings of every order on some 250 shapes.
/// 41 KiB: a block fits in the shared memory of any card, and in a core's second-level cache.
constexpr std::size_t valuesPerBlock = 2600;
constexpr std::size_t valuesPerSmallPage = 2048;
constexpr std::size_t valuesPerThread = 36;
constexpr std::size_t valuesPerChunkedPage = std::size_t{1} << 17;
constexpr std::size_t leastTiledOutputs = 24;
constexpr std::size_t maxSearchedValues = std::size_t{1} << 28;

std::size_t dividedUp(std::size_t value, std::size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/// Threads that take different sums have nothing to exchange, so they get those first, and then rows.
SumOrder shareOut(std::size_t blockRows, std::size_t threads, std::size_t sums)
{
    const std::size_t groups = std::min({threads, std::bit_ceil(sums), std::size_t{128}});
    const std::size_t chains = std::min({threads / groups, std::size_t{32}, std::bit_floor(blockRows)});
    return {static_cast<int>(blockRows), static_cast<int>(chains), static_cast<int>(threads / chains)};
}

SumOrder smallOrder(Shape shape)
{
    const auto [m, n, k, pages] = shape;
    // Every thread repeats the algebra, so with more columns it should have more rows to show for it.
    const std::size_t threads = std::bit_ceil(dividedUp(m * (n + k) + 2 * n * k, valuesPerThread + 4 * n));
    SumOrder order = shareOut(m, std::clamp<std::size_t>(threads, k > 8 ? 4 : k > 2 ? 2 : 1, 32), k);
    // Groups beyond the outputs would idle, where their threads could take another page.
    const int needed = order.chains * static_cast<int>(k);
    if (n > 4 && order.chains > 1 && warpThreads / needed > warpThreads / order.threads())
        order.groups = static_cast<int>(k);
    return order;
}

SumOrder orderFor(Shape shape, std::size_t blockRows, std::size_t extraValues)
{
    const auto [m, n, k, pages] = shape;
    const std::size_t values = blockRows * (n + k) + n * (std::min(m, n) + 3 * k) + extraValues;
    const std::size_t threads =
        std::clamp<std::size_t>(std::bit_ceil(dividedUp(values, valuesPerThread)), 2, 256);
    const std::size_t tiles = n > maxFixedColumns ? dividedUp(n, columnTile) : 1;
    // The sums of AᴴA are needed in only one of the passes.
    const std::size_t gramSums = n > 5 ? n * (tiles + 1) / 2 : 0;
    return shareOut(blockRows, threads, m < n ? threads : k * tiles + gramSums / 4);
}

/// With 7 or 8 columns a thread has so many sums that exchanging them costs much, so there are few chains.
SumOrder orderForManySums(Shape shape, std::size_t blockRows)
{
    const auto [m, n, k, pages] = shape;
    const bool whole = blockRows == m;
    const std::size_t values = blockRows * (n + k) + n * (n + 3 * k);
    const std::size_t threads = std::bit_ceil(dividedUp(values, whole ? 48 : valuesPerThread));
    return shareOut(blockRows, std::min<std::size_t>(threads, maxTeamThreads),
                    std::max<std::size_t>(k + 1, whole ? 4 : 8));
}

/// Blocks of about one size, which fill whole vectors of rows.
std::size_t blockRowsFor(Shape shape)
{
    const std::size_t mostVectors =
        std::max<std::size_t>(valuesPerBlock / (shape.columns + shape.outputs), 16) / rowLanes;
    const std::size_t vectors = dividedUp(shape.rows, rowLanes);
    return std::min(rowLanes * dividedUp(vectors, dividedUp(vectors, mostVectors)), shape.rows);
}

/// The least size >= `size` that spreads `together` neighbours over the 128 bytes of shared memory's banks.
int spreadOverBanks(int size, int together, int parts = 2)
{
    const int banks = 16 / parts;
    const int step = banks / std::min<int>(std::bit_ceil<unsigned>(together), banks);
    while (together > 1 && size % (2 * step) != step)
        ++size;
    return size;
}

/// Whether the sums outweigh the algebra, which the CPU does without vectors for a single page.
bool isTall(Shape shape)
{
    return shape.rows >= (shape.columns <= maxSmallColumns ? 16 : 24 * shape.columns);
}

/// Whether matrix products suit a page better than sums in chains, or it is worth several teams.
bool isTiled(Shape shape)
{
    const auto [m, n, k, pages] = shape;
    const std::size_t values = m * (n + k);
    // A narrow page is quicker in chains, up to where one team would take milliseconds.
    constexpr std::size_t valuesPerNarrowPage = std::size_t{1} << 19;
    // So is a tall one of middling width with few outputs, which the CPU then reads where it lies.
    const bool slender = n <= 16 && k <= 8 && isTall(shape) && values <= valuesPerChunkedPage;
    return (n >= 12 && !slender) || k >= leastTiledOutputs || values > valuesPerNarrowPage;
}

/// Large blocks spare a card's team its waits, and small ones let more teams run.
std::size_t valuesPerTiledBlock(Shape shape)
{
    const auto [m, n, k, pages] = shape;
    if (n > 16 || m * (n + k) > valuesPerChunkedPage)
        return 1800;
    return n > maxFixedColumns ? 1400 : m >= 128 ? valuesPerBlock : 1800;
}

Plan planTiles(Shape shape, int parts)
{
    const auto [m, n, k, pages] = shape;
    const std::size_t width = n + k;
    // A chain of more rows would round off so much that a good fit needed a correction.
    constexpr std::size_t longestChain = 128;
    const std::size_t mostRows =
        n > maxStagedColumns ? longestChain
                             : std::clamp<std::size_t>(valuesPerTiledBlock(shape) / width, 16, longestChain);
    const std::size_t blockRows = std::min(dividedUp(dividedUp(m, dividedUp(m, mostRows)), 4) * 4, m);

    // The totals of a chunk should be small beside its rows, and those of all chunks stay under 64 MiB.
    const std::size_t mostChunks = std::clamp<std::size_t>(
        std::min(m / std::max<std::size_t>(n, 256), (std::size_t{1} << 22) / (n * width)), 1,
        m * width > valuesPerChunkedPage ? chunksPerGroup * 32 : 1);
    const std::size_t chunkRows = dividedUp(dividedUp(m, blockRows), mostChunks) * blockRows;

    Plan plan{static_cast<int>(m),
              static_cast<int>(n),
              static_cast<int>(k),
              {static_cast<int>(blockRows), 1, 1, 1, static_cast<int>(chunkRows)},
              KernelFamily::TiledFit,
              parts,
              static_cast<int>(dividedUp(m, chunkRows))};
    return layOutTiles(plan, 8, false);
}

} // namespace

Plan layOutTiles(Plan plan, int padding, bool inPlace)
{
    const int n = plan.columns;
    const int k = plan.outputs;
    const auto padded = [&](int values) {
        return ((plan.parts * values + padding - 1) / padding | 1) * padding / plan.parts;
    };
    int used = 0;
    const auto take = [&used](int count) { return (used += count) - count; };
    plan.inPlace = inPlace;
    plan.stride = padded(inPlace ? k : n + k);
    plan.reduced = take(n * k);
    plan.solution = take(n * k);
    take(-used & 7);
    // AᴴB follows AᴴA in each row.
    plan.factorStride = plan.gradientStride = padded(n + k);
    plan.factor = take(n * plan.factorStride);
    plan.gradient = plan.factor + n;
    used *= plan.parts;
    plan.perColumn = take(Plan::columnSlots * n);
    plan.perPage = take(Plan::pageSlots + 1);
    plan.squares = take(n + k);
    plan.perOutput = take(Plan::outputSlots * k);
    plan.size = (used + 7) / 8 * 8;
    return plan;
}

Plan layOutSquare(Shape shape, int members, int parts)
{
    const int n = static_cast<int>(shape.columns);
    const int k = static_cast<int>(shape.outputs);
    Plan plan{n, n, k, {n, 1, members}, KernelFamily::SquareFit, parts};
    // X and the residuals follow B, as further columns.
    plan.stride = n | 1;
    plan.factor = plan.stride * (n + 3 * k);
    plan.perColumn = parts * (plan.factor + n * (n + 2));
    plan.squares = plan.perColumn + Plan::columnSlots * n;
    plan.perOutput = plan.squares + n + k;
    plan.size = 2 * ((plan.perOutput + Plan::outputSlots * k + 1) / 2 | 1);
    return plan;
}

Plan layOut(Shape shape, SumOrder order, KernelFamily family, int parts)
{
    Plan plan{static_cast<int>(shape.rows),
              static_cast<int>(shape.columns),
              static_cast<int>(shape.outputs),
              order,
              family,
              parts};
    plan.gradientStride = plan.outputs;
    plan.order.jointChains =
        static_cast<int>(std::min(std::bit_floor<std::size_t>(order.threads()), std::bit_ceil(shape.rows)));
    const int n = plan.columns;
    const int k = plan.outputs;
    const bool wide = plan.family == KernelFamily::WideFit;
    int used = 0;
    const auto take = [&used](int count) { return (used += count) - count; };

    // Tensor cores read four columns at once.
    plan.stride = spreadOverBanks(order.blockRows, plan.suitsTensorCores() ? 4 : order.groups, parts);
    // The padding is only for speed, and must not take a small page beyond what an old card holds.
    if (plan.family == KernelFamily::SmallFit && plan.stride * (n + k) > static_cast<int>(valuesPerBlock))
        plan.stride = order.blockRows;
    const int staged = plan.stride * (n + k);
    take(staged);
    plan.gradient = take(n * k);
    plan.reduced = take(n * k);
    plan.solution = take(n * k);
    plan.factorStride = wide ? plan.rows : n > maxFixedColumns ? n | 1 : n;
    plan.factor = take(std::min(plan.rows, n) * plan.factorStride);
    used *= parts;
    plan.perColumn = take(Plan::columnSlots * n);
    plan.perPage = take(wide ? 1 : Plan::pageSlots);
    plan.squares = take(n + k);
    plan.perOutput = take(Plan::outputSlots * k);
    plan.perRow = take(family == KernelFamily::PageSearch ? (Plan::rowSlots + k) * plan.rows : 0);
    if (plan.family == KernelFamily::SmallFit && parts == 1) {
        plan.size = spreadOverBanks(staged, std::max(16 / order.threads(), 2), 1);
        return plan;
    }
    const int values = plan.family == KernelFamily::SmallFit ? staged : (used + 1) / 2;
    // Eight threads' complex values fill the banks, so such teams meet there only when each reads one value.
    const bool fillsBanks = plan.suitsProducts() && parts == 2 && order.threads() >= 8;
    plan.size = 2 * spreadOverBanks(values + (order.blockRows >= leastBulkRows ? 1 : 0),
                                    fillsBanks ? 8 : std::max(8 / order.threads(), 2));
    return plan;
}

Plan planFit(Shape shape, int parts)
{
    if (shape.rows < shape.columns)
        return layOut(shape, orderFor(shape, shape.rows, 0), KernelFamily::WideFit);
    if (shape.columns <= maxSmallColumns &&
        shape.rows * (shape.columns + shape.outputs) <= valuesPerSmallPage)
        return layOut(shape, smallOrder(shape), KernelFamily::SmallFit, parts);
    if (shape.rows == shape.columns && shape.columns <= maxSquareColumns && shape.outputs < leastTiledOutputs)
        return layOutSquare(shape, 1, parts);
    if (isTiled(shape))
        return planTiles(shape, parts);
    const bool manySums = shape.columns > maxSmallColumns && shape.columns <= maxFixedColumns;
    SumOrder order =
        manySums ? orderForManySums(shape, blockRowsFor(shape)) : orderFor(shape, blockRowsFor(shape), 0);
    if (isTall(shape) && order.chains < rowLanes)
        order = {order.blockRows, rowLanes, order.threads() / rowLanes};
    return layOut(shape, order, isTall(shape) ? KernelFamily::TallFit : KernelFamily::PageFit, parts);
}

Plan layOutStaged(const Plan& tiled)
{
    const int threads = orderFor(tiled.shape(), tiled.order.blockRows, 0).threads();
    return layOut(tiled.shape(), {tiled.order.blockRows, 1, threads}, KernelFamily::PageFit, tiled.parts);
}

Plan planSearch(Shape shape)
{
    if (shape.rows * (shape.columns + shape.outputs) > maxSearchedValues)
        throw InputError("Pages of over 4 GiB cannot be searched for outliers. Fit them without the search.");
    return layOut(shape, orderFor(shape, shape.rows, shape.rows * (Plan::rowSlots + shape.outputs) / 2),
                  KernelFamily::PageSearch);
}

} // namespace pagefit
