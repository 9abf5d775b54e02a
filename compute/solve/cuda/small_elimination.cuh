#pragma once

#include "compute/solve/cuda/integers.cuh"
#include "compute/solve/kernel/plan.h"
#include "compute/solve/kernel/real_values.h"

namespace pagefit {

/// Elimination where a team has a thread for every second entry. It covers some whole rows of the matrix, and
/// each thread holds its place there and the one as many rows below.
template <class Value>
class SmallElimination {
public:
    PAGEFIT_KERNEL SmallElimination(int member, int teamSize, int order)
        : m_order(order), m_width(bitFloor(2 * order - 1)), m_height(over(teamSize, m_width)),
          m_row(over(member, m_width)), m_column(member & (m_width - 1))
    {
    }

    PAGEFIT_KERNEL bool suits() const { return m_order <= 2 * m_height; }

    /// `earlier` is the diagonal of a V to refine, or null.
    PAGEFIT_KERNEL void run(Value* matrix, int stride, const double* earlier) const
    {
        const int rows[] = {m_row, m_row + m_height};
        Value entries[2];
        // An entry of V takes no term before its column's turn, and one beyond the matrix takes none.
        int firstTerm[2];
        PAGEFIT_UNROLL
        for (int i = 0; i < 2; ++i) {
            const bool inside = rows[i] < m_order && m_column < m_order;
            const bool upper = rows[i] <= m_column;
            firstTerm[i] = !inside ? m_order : upper ? 0 : m_column;
            entries[i] =
                inside && (upper || earlier != nullptr) ? matrix[rows[i] * stride + m_column] : Value{};
        }
        Value diagonal{};
        diagonal.re = earlier != nullptr && m_column < m_order ? earlier[m_column] : 1;

        PAGEFIT_UNROLL
        for (int half = 0; half < 2; ++half)
#pragma unroll 1
            for (int j = half * m_height; j < min((half + 1) * m_height, m_order); ++j) {
                Value* const finished = matrix + j * stride;
                // Only the warp that holds row j takes its root.
                if ((rows[half] ^ j) * m_width < warpThreads) {
                    const double pivot = __shfl_sync(0xffffffff, entries[half].re, j, m_width);
                    if (rows[half] == j && m_column < m_order)
                        finished[m_column] =
                            scaled(choose(m_column == j, diagonal, entries[half]), 1 / squareRoot(pivot));
                }
                __syncthreads();
                PAGEFIT_UNROLL
                for (int i = half; i < 2; ++i)
                    if (j >= firstTerm[i])
                        entries[i] = minusConjProduct(entries[i], finished[rows[i]], finished[m_column]);
            }
        __syncthreads();
    }

private:
    int m_order;
    int m_width;
    int m_height;
    int m_row;
    int m_column;
};

} // namespace pagefit
