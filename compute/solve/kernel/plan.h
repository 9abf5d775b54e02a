#pragma once

#include "compute/pages/shape.h"

namespace pagefit {

/// Up to here the kernels are compiled for each n. Beyond, they take columns `columnTile` at a time.
inline constexpr int maxFixedColumns = 8;
inline constexpr int columnTile = 4;
inline constexpr int maxFixedSearchColumns = 3;
/// Up to here the algebra of a page fits in registers.
inline constexpr int maxSmallColumns = 6;
/// Up to here a column of a square page fits in registers.
inline constexpr int maxSquareColumns = 20;
/// What any card gives a block of threads.
inline constexpr std::size_t leastSharedBytes = std::size_t{48} << 10;
inline constexpr int warpThreads = 32;
inline constexpr int maxTeamThreads = 256;
/// A warp makes a factor by itself where each thread has at most so many of its columns.
inline constexpr int columnsPerFactorLane = 2;
/// From so many rows on, a card's copy engine stages the columns. It counts in a workspace's last number.
inline constexpr int leastBulkRows = 24;
/// A tall page has at least so many chains, for the CPU to put into the lanes of a vector.
inline constexpr int rowLanes = 4;

/// With more, a card has no room for a block of rows beside the factor, and reads A where it lies.
inline constexpr int maxStagedColumns = 56;
/// The chunks of a page are added up in groups of so many, and then the groups.
inline constexpr int chunksPerGroup = 48;

/// A family of kernels. TallFit is PageFit, which the CPU then runs a page at a time. TiledFit is PageFit by
/// matrix products.
enum class KernelFamily { SmallFit, SquareFit, PageFit, TallFit, TiledFit, WideFit, PageSearch };

/// The order of every sum over rows. It depends on m, n and k alone, which is why no processor, thread count
/// or place in the batch changes a bit. Rows are taken a block at a time. In a block, row i joins chain
/// i mod `chains`; then the upper half of the chains is added onto the lower until one is left.
/// The blocks of a chunk are added one after another. Only TiledFit has several chunks, and it has one chain.
struct SumOrder {
    int blockRows = 0;
    int chains = 0;      ///< a power of two, at most 32
    int groups = 0;      ///< sets of `chains` GPU threads that share a page
    int jointChains = 0; ///< of a sum that a whole team takes together; layOut() sets it
    int chunkRows = 0;

    [[nodiscard]] constexpr int threads() const { return chains * groups; }
};

/// How a kernel works through pages of one shape, and where it keeps things in a page's workspace.
struct Plan {
    int rows = 0;
    int columns = 0;
    int outputs = 0;
    SumOrder order;
    KernelFamily family = KernelFamily::PageFit;
    int parts = 2; ///< of a value: 1 where it is real
    int chunks = 1;
    bool inPlace = false; ///< TiledFit stages only B, and reads A where it lies

    // In values. The workspace starts with a block of rows of [A B], `stride` apart by column. That of
    // TiledFit lies elsewhere, `stride` apart by row.
    int stride = 0;
    int gradient = 0; ///< n x k: Aᴴ B, then Aᴴ times the residual
    int gradientStride = 0;
    int reduced = 0;  ///< n x k
    int solution = 0; ///< n x k
    int factor = 0;   ///< n x n or, for a wide page, m x m, `factorStride` apart by row
    int factorStride = 0;

    // In real numbers.
    int perColumn = 0; ///< `columnSlots` for each column
    int perPage = 0;   ///< `pageSlots`
    int squares = 0;   ///< n + k squared column norms
    int perOutput = 0; ///< `outputSlots` for each output
    int perRow = 0;    ///< for the search only: `rowSlots` + k arrays of m
    int size = 0;

    [[nodiscard]] constexpr Shape shape() const
    {
        return {static_cast<std::size_t>(rows), static_cast<std::size_t>(columns),
                static_cast<std::size_t>(outputs)};
    }

    /// In real numbers: all that a fit learns of A alone, which lies in one piece from `factor` on.
    [[nodiscard]] constexpr int factorSize() const { return squares + columns - parts * factor; }

    /// Whether a card's PageFit can take its sums as matrix products, and is quicker so. With several
    /// outputs, the kernels for each n are quicker.
    [[nodiscard]] constexpr bool suitsProducts() const
    {
        return family == KernelFamily::PageFit && order.chains == 1 &&
               columns > (outputs <= 4 ? maxSmallColumns : maxFixedColumns) &&
               columns <= columnsPerFactorLane * (order.groups < warpThreads ? order.groups : warpThreads);
    }
    [[nodiscard]] constexpr bool suitsTensorCores() const
    {
        return suitsProducts() && order.groups >= warpThreads;
    }
    /// Whether several teams would finish a page sooner than one.
    [[nodiscard]] constexpr bool isShareable() const { return chunks > 1 || columns >= 128; }
    /// The teams that a Gram matrix has work for.
    [[nodiscard]] constexpr int mostTeams() const { return chunks * (columns / 48 + 1); }

    // In real numbers, for TiledFit: the totals of a chunk, a crew's spare room, and a team's own.
    [[nodiscard]] constexpr std::size_t chunkSize() const
    {
        return static_cast<std::size_t>(parts) * columns * factorStride + (outputs / 8 + 1) * 8;
    }
    [[nodiscard]] constexpr std::size_t spareSize() const
    {
        return chunkSize() * (chunks > 1 ? chunks + 1 : 1);
    }
    [[nodiscard]] constexpr int blockSize() const { return (parts * order.blockRows * stride + 7) / 8 * 8; }
    [[nodiscard]] constexpr int whitenedSize() const
    {
        return (parts * order.blockRows * factorStride + 7) / 8 * 8;
    }

    static constexpr int columnSlots = 3;
    static constexpr int outputSlots = 4;
    static constexpr int pageSlots = 5; ///< of which a wide page takes one
    static constexpr int rowSlots = 3;
};

/// With `parts` 1, the fit is in real arithmetic unless the page is wide, and keeps its bits.
[[nodiscard]] Plan planFit(Shape shape, int parts = 2);
/// The search holds a whole page as one block. Throws InputError for a page of gigabytes.
[[nodiscard]] Plan planSearch(Shape shape);
[[nodiscard]] Plan layOut(Shape shape, SumOrder order, KernelFamily family, int parts = 2);
/// For SquareFit, with a team of so many members.
[[nodiscard]] Plan layOutSquare(Shape shape, int members, int parts);
/// Another layout for a plan of TiledFit, with rows an odd multiple of `padding` real numbers apart.
[[nodiscard]] Plan layOutTiles(Plan plan, int padding, bool inPlace);
/// A plan of TiledFit with one chunk as one of PageFit, which has the same bits.
[[nodiscard]] Plan layOutStaged(const Plan& tiled);

} // namespace pagefit
