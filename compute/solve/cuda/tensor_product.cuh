#pragma once

#include "compute/solve/cuda/integers.cuh"
#include "compute/solve/kernel/plan.h"
#include "compute/solve/kernel/product.h"

#include <climits>

/// A Product by all the threads of a block. Tensor cores round each of an instruction's four terms in turn,
/// as a chain of fused multiply-adds does. NVIDIA does not promise that, so tryTensorCores tests it on each
/// card.
namespace pagefit {

/// Deals the cells of a matrix to a block's threads, row after row.
template <class Body>
PAGEFIT_KERNEL void dealCells(int rows, int columns, Body body)
{
    if (columns <= 0)
        return;
    const int down = quotient(blockDim.x, columns);
    const int across = blockDim.x - down * columns;
    int i = quotient(threadIdx.x, columns);
#pragma unroll 1
    for (int j = threadIdx.x - i * columns; i < rows; i += down, j += across) {
        body(i, j);
        if (j + across >= columns) {
            j -= columns;
            ++i;
        }
    }
}

template <class Value>
PAGEFIT_KERNEL void sumColumnSquares(const Value* matrix, int rowStride, int columnStride, int rows,
                                     int columns, double* totals, bool first, int member, int members)
{
#pragma unroll 1
    for (int j = member; j < columns; j += members) {
        const Value* value = matrix + j * columnStride;
        double sum = 0;
        PAGEFIT_UNROLL_SOME
        for (int row = 0; row < rows; ++row, value += rowStride)
            sum = plusDot(sum, *value, *value);
        totals[j] = first ? sum : totals[j] + sum;
    }
}

/// Without tensor cores. Such cards have so few units for doubles that the loads keep up with them.
template <class Value>
__device__ __noinline__ void multiplyPlainly(Product<Value> product)
{
    dealCells(product.rows, product.columns, [&](int i, int j) {
        if (j < i + product.diagonal)
            return;
        Value& total = product.sums[i * product.stride + j];
        const double sign = product.chain == Chain::Subtract ? -1 : 1;
        Value sum = product.chain == Chain::Subtract ? scaled(total, sign) : Value{};
#pragma unroll 4
        for (int term = 0; term < product.terms; ++term) {
            const Value left = product.left.template read<Value>(term, i);
            const Value right = product.right.template read<Value>(term, j);
            sum = product.conjugatesLeft ? plusConjProduct(sum, left, right) : plusProduct(sum, left, right);
        }
        total = product.chain == Chain::Add   ? total + sum
                : product.chain == Chain::Set ? sum
                                              : scaled(sum, sign);
    });
}

#if __CUDA_ARCH__ >= 800
inline constexpr bool hasTensorCode = true;
#else
inline constexpr bool hasTensorCode = false;
#endif

/// Adds four terms to 16 x 8 sums. Lane 4g + t holds term t of the left's items g and g + 8 and of the
/// right's item g, and columns 2t and 2t + 1 of the sums in rows g and g + 8.
PAGEFIT_KERNEL void addFourTerms(double* upper, double* lower, double left, double lowerLeft, double right)
{
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(left), "d"(lowerLeft), "d"(right));
#elif __CUDA_ARCH__ >= 800
    const auto addHalf = [right](double* sums, double factor) {
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(sums[0]), "+d"(sums[1])
                     : "d"(factor), "d"(right));
    };
    addHalf(upper, left);
    addHalf(lower, lowerLeft);
#endif
}

/// What is known of a product, which spares a tile the arithmetic of its addresses.
enum class TileKind {
    Any,
    Packed,          ///< the items of each operand lie side by side, and are at least those of a tile
    Staged,          ///< all lies in shared memory
    StagedByColumns, ///< the same, and the stride of the sums is that of their columns
};

/// A warp's tile of 16 `Down` x 8 `Across` real sums. A complex term is two real ones: the left's real part
/// times (re, im) of the right, and then its imaginary part times (∓im, ±re). It loads `Steps` instructions'
/// operands at once.
template <class Value, class Left, class Right, int Down, int Across, int Steps,
          TileKind Kind = TileKind::Any>
class TensorTile {
public:
    static constexpr int parts = sizeof(Value) / sizeof(double);
    static constexpr int height = 16 * Down;
    static constexpr int width = 8 * Across / parts;

    /// The warps take the tiles in turn, and this one the tile numbered `next`. Returns its next in a later
    /// product.
    PAGEFIT_KERNEL static int deal(const Product<Value>& product, int next)
    {
#pragma unroll 1
        for (int top = 0; top < product.rows; top += height) {
            const int start = max(top + product.diagonal, 0);
            const int tiles = static_cast<unsigned>(max(product.columns - start, 0) + width - 1) / width;
#pragma unroll 1
            for (; next < tiles; next += blockDim.x / warpThreads)
                TensorTile(product, top, start + next * width).run();
            next -= tiles;
        }
        return next;
    }

private:
    static constexpr int termsPerStep = 4 / parts;
    static constexpr bool packed = Kind == TileKind::Packed;

    PAGEFIT_KERNEL static int group()
    {
        return threadIdx.x % warpThreads / 4;
    }
    PAGEFIT_KERNEL static int slot()
    {
        return threadIdx.x % 4;
    }

    /// Items beyond the product's repeat its last. A packed tile moves back from the edge instead.
    PAGEFIT_KERNEL TensorTile(const Product<Value>& product, int top, int first)
        : m_product(product), m_top(top), m_first(first)
    {
        top = packed ? min(top, product.rows - height) : top;
        first = packed ? min(first, product.columns - width) : first;
        m_row = top + group();
        m_column = first + 2 * slot() / parts;
        const char* left = product.left.at(slot() / parts, 0) + slot() % parts * sizeof(Left);
        const char* right = product.right.at(slot() / parts, 0) + (slot() ^ group()) % parts * sizeof(Right);
        PAGEFIT_UNROLL
        for (int i = 0; i < 2 * Down; ++i)
            m_lefts[i] = left + std::ptrdiff_t{min(m_row + 8 * i, product.rows - 1)} * product.left.itemStep;
        PAGEFIT_UNROLL
        for (int j = 0; j < Across; ++j)
            m_rights[j] =
                right + std::ptrdiff_t{min(first + (8 * j + group()) / parts, product.columns - 1)} *
                            product.right.itemStep;
        const bool crossed = parts == 2 && slot() % 2 == 1 && (group() % 2 == 1) == product.conjugatesLeft;
        m_sign = crossed != (product.chain == Chain::Subtract) ? INT_MIN : 0;
    }

    PAGEFIT_KERNEL void run()
    {
        if (m_product.chain == Chain::Subtract)
            forEachSum([](Value& sum, const Value& total) { sum = total; });
        int remaining = m_product.terms;
#pragma unroll 1
        for (; remaining >= Steps * termsPerStep; remaining -= Steps * termsPerStep)
            addTerms<Steps>(true);
#pragma unroll 1
        for (; remaining > 0; remaining -= termsPerStep)
            addTerms<1>(slot() / parts < remaining);
        if (m_product.chain == Chain::Add)
            forEachSum([](Value& sum, const Value& total) { sum = total + sum; });
        forEachSum([](const Value& sum, Value& total) { total = sum; });
    }

    template <class Visit>
    PAGEFIT_KERNEL void forEachSum(Visit visit)
    {
        const int rowStride = Kind == TileKind::StagedByColumns ? 1 : m_product.stride;
        const int columnStride = Kind == TileKind::StagedByColumns ? m_product.stride : 1;
        PAGEFIT_UNROLL
        for (int i = 0; i < 2 * Down; ++i) {
            const int row = m_row + 8 * i;
            Value* const totals = m_product.sums + (row * rowStride + m_column * columnStride);
            const int begin = max(row + m_product.diagonal, m_first) - m_column;
            const int end = row >= m_top && row < m_product.rows ? m_product.columns - m_column : 0;
            PAGEFIT_UNROLL
            for (int j = 0; j < Across * 2 / parts; ++j)
                if (const int column = parts == 2 ? 4 * j : j / 2 * 8 + j % 2;
                    column >= begin && column < end)
                    visit(m_sums[i][j], totals[column * columnStride]);
        }
    }

    /// One step's parts for the items of an operand, which are `spacing` parts apart if it is packed.
    template <class Part, int Count>
    PAGEFIT_KERNEL static void take(Part (&taken)[Count], const char* (&places)[Count], int spacing,
                                    int termStep, bool live)
    {
        PAGEFIT_UNROLL
        for (int i = 0; i < Count; ++i)
            taken[i] =
                live ? reinterpret_cast<const Part*>(places[packed ? 0 : i])[packed ? i * spacing : 0] : 0;
        PAGEFIT_UNROLL
        for (int i = 0; i < (packed ? 1 : Count); ++i)
            if constexpr (Kind >= TileKind::Staged)
                places[i] += termStep * termsPerStep;
            else // Left to itself, the compiler would keep each multiple of the step in registers.
                asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(places[i]) : "r"(termStep), "n"(termsPerStep));
    }

    template <int Count>
    PAGEFIT_KERNEL void addTerms(bool live)
    {
        Left lefts[Count][2 * Down];
        Right rights[Count][Across];
        PAGEFIT_UNROLL
        for (int step = 0; step < Count; ++step) {
            take(lefts[step], m_lefts, 8 * parts, m_product.left.termStep, live);
            take(rights[step], m_rights, 8, m_product.right.termStep, live);
        }
        PAGEFIT_UNROLL
        for (int step = 0; step < Count; ++step) {
            PAGEFIT_UNROLL
            for (int j = 0; j < Across; ++j) {
                const double plain = rights[step][j];
                const double factor = __hiloint2double(__double2hiint(plain) ^ m_sign, __double2loint(plain));
                PAGEFIT_UNROLL
                for (int i = 0; i < 2 * Down; i += 2)
                    addFourTerms(&m_sums[i][j * 2 / parts].re, &m_sums[i + 1][j * 2 / parts].re,
                                 lefts[step][i], lefts[step][i + 1], factor);
            }
        }
    }

    const Product<Value>& m_product;
    int m_top;
    int m_first;
    int m_row;
    int m_column;
    int m_sign;
    const char* m_lefts[2 * Down];
    const char* m_rights[Across];
    Value m_sums[2 * Down][Across * 2 / parts] = {};
};

/// Takes the largest tiles of which every warp gets one.
template <class Value>
__device__ __noinline__ int multiplyOnTensorCores(Product<Value> product, int next)
{
    const int down = (product.rows + 15) / 16;
    const int across = (product.columns * static_cast<int>(sizeof(Value) / sizeof(double)) + 7) / 8;
    const int each =
        quotient(down * across, blockDim.x / warpThreads) / (product.diagonal == 0 && down > 2 ? 2 : 1);
    const bool large = each >= 4 && down >= 2 && across >= 3;
    using Packed = TensorTile<Value, double, double, 2, 4, 4, TileKind::Packed>;
    const int bytes = product.left.single ? sizeof(Value) / 2 : sizeof(Value);
    if (large && product.rows >= Packed::height && product.columns >= Packed::width &&
        product.left.itemStep == bytes && product.right.itemStep == bytes &&
        product.left.single == product.right.single)
        return product.left.single
                   ? TensorTile<Value, float, float, 2, 4, 4, TileKind::Packed>::deal(product, next)
                   : Packed::deal(product, next);
    if (product.right.single)
        return large ? TensorTile<Value, float, float, 2, 4, 2>::deal(product, next)
                     : TensorTile<Value, float, float, 1, 2, 8>::deal(product, next);
    if (product.left.single)
        return across > 2   ? TensorTile<Value, float, double, 1, 4, 4>::deal(product, next)
               : across > 1 ? TensorTile<Value, float, double, 1, 2, 8>::deal(product, next)
                            : TensorTile<Value, float, double, 1, 1, 8>::deal(product, next);
    if (large)
        return TensorTile<Value, double, double, 2, 4, 2>::deal(product, next);
    if (each >= 3 && across >= 3)
        return TensorTile<Value, double, double, 1, 4, 4>::deal(product, next);
    if (each >= 2)
        return across >= 2 ? TensorTile<Value, double, double, 1, 2, 8>::deal(product, next)
                           : TensorTile<Value, double, double, 2, 1, 8>::deal(product, next);
    return TensorTile<Value, double, double, 1, 1, 8>::deal(product, next);
}

} // namespace pagefit
