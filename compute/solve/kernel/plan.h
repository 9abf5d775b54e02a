#pragma once

#include "compute/pages/shape.h"

#include <optional>

namespace pagefit {

/// Up to here the kernels are compiled for each n. Beyond, they take columns `columnTile` at a time.
inline constexpr int maxFixedColumns = 8;
inline constexpr int columnTile = 4;
inline constexpr int maxFixedSearchColumns = 3;
/// Up to here the algebra of a page fits in registers.
inline constexpr int maxSmallColumns = 6;
/// What any card gives a block of threads.
inline constexpr std::size_t leastSharedBytes = std::size_t{48} << 10;
inline constexpr int warpThreads = 32;
inline constexpr int maxTeamThreads = 256;
/// From half as many on, the largest team factorises in its registers.
inline constexpr int maxEliminatedColumns = 64;
/// From so many rows on, a card's copy engine stages the columns. It counts in a workspace's last number.
inline constexpr int leastBulkRows = 24;
/// A tall page has at least so many chains, for the CPU to put into the lanes of a vector.
inline constexpr int rowLanes = 4;

/// A family of kernels, each in its own header. TallFit is PageFit, which the CPU then runs a page at a time.
enum class KernelFamily { SmallFit, PageFit, TallFit, WideFit, PageSearch };

/// The order of every sum over rows. It depends on m, n and k alone, which is why no processor, thread count
/// or place in the batch changes a bit. Rows are taken a block at a time. In a block, row i joins chain
/// i mod `chains`; then the upper half of the chains is added onto the lower until one is left.
struct SumOrder {
    int blockRows = 0;
    int chains = 0;      ///< a power of two, at most 32
    int groups = 0;      ///< sets of `chains` GPU threads that share a page
    int jointChains = 0; ///< of a sum that a whole team takes together; layOut() sets it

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

    // In values. The workspace starts with a block of rows of [A B], `stride` apart by column.
    int stride = 0;
    int gradient = 0; ///< n x k: Aᴴ B, then Aᴴ times the residual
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

    /// In real numbers: all that a fit learns of A alone, which lies in one piece from `factor` on.
    [[nodiscard]] constexpr int factorSize() const { return squares + columns - parts * factor; }

    static constexpr int columnSlots = 3;
    static constexpr int outputSlots = 4;
    static constexpr int pageSlots = 5; ///< of which a wide page takes one
    static constexpr int rowSlots = 3;
};

[[nodiscard]] Plan planFit(Shape shape);
/// The search holds a whole page as one block. Throws InputError for a page of gigabytes.
[[nodiscard]] Plan planSearch(Shape shape);
/// The same fit in real arithmetic, for the shapes that a GPU has such a kernel for.
[[nodiscard]] std::optional<Plan> planRealFit(Shape shape);
[[nodiscard]] Plan layOut(Shape shape, SumOrder order, bool searching, int parts = 2);

} // namespace pagefit
