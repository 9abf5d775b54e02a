#pragma once

#include "compute/solve/cuda/team_page.cuh"
#include "compute/solve/cuda/thread_group.cuh"
#include "compute/solve/cuda/warp_factor.cuh"

namespace pagefit {

/// The Team of kernel/staged_page.h on the GPU. A block is one team, or one warp of smaller teams, and every
/// barrier is the block's.
template <bool InSharedMemory, int Parts = 2>
class ThreadTeam : public TeamPage<InSharedMemory, Parts> {
public:
    static constexpr bool pairsWork = true;
    static constexpr int termsAtOnce = 4;
    static constexpr bool eliminates = true;

    /// `memory` holds the workspaces of this block's teams.
    PAGEFIT_KERNEL ThreadTeam(const Plan& plan, const PageArrays& pages, double* memory)
        : TeamPage<InSharedMemory, Parts>({plan, pages, over(blockDim.x, plan.order.threads()), memory},
                                          over(threadIdx.x, plan.order.threads())),
          m_size(plan.order.threads()), m_member(static_cast<int>(threadIdx.x) & (m_size - 1)),
          m_spacing(over(min(m_size, warpThreads), plan.order.chains))
    {
    }

    PAGEFIT_KERNEL int member() const { return m_member; }
    PAGEFIT_KERNEL int size() const { return m_size; }

    /// PageAlgebra::factorise(), but with zeros in place of R. False if the matrix is too large for a warp.
    template <class Value>
    PAGEFIT_KERNEL bool eliminate(Value* matrix, int stride, int order, const double* earlier) const
    {
        const int lanes = min(m_size, warpThreads);
        if (!InSharedMemory || order > columnsPerFactorLane * lanes)
            return false;
        if (m_member < lanes)
            order <= lanes
                ? factoriseInWarp<1>(matrix, stride, order, earlier, m_member, lanes)
                : factoriseInWarp<columnsPerFactorLane>(matrix, stride, order, earlier, m_member, lanes);
        synchronise();
        return true;
    }

    PAGEFIT_KERNEL static void synchronise() { __syncthreads(); }
    PAGEFIT_KERNEL static bool any(bool mask) { return __syncthreads_or(mask) != 0; }

    template <class Body>
    PAGEFIT_KERNEL void forEach(int count, Body body) const
    {
#pragma unroll 1
        for (int item = m_member; item < count; item += m_size)
            body(item);
        synchronise();
    }

    template <class Body>
    PAGEFIT_KERNEL void forEachCell(int rows, int columns, Body body) const
    {
        forEach(rows * columns, [&](int cell) {
            const int i = InSharedMemory ? quotient(cell, columns) : cell / columns;
            body(i, cell - i * columns);
        });
    }

    template <class First, class Start, class Step, class Finish>
    PAGEFIT_KERNEL void forEachSeries(int count, First first, int end, Start start, Step step,
                                      Finish finish) const
    {
        forEach(count, [&](int item) {
            auto sum = start(item);
#pragma unroll 4
            for (int term = first(item); term < end; ++term)
                sum = step(sum, item, term);
            finish(item, sum);
        });
    }

    template <class Body>
    PAGEFIT_KERNEL void forEachGroup(int count, Body body) const
    {
        // Groups with no item of their own repeat the last, since a warp must shuffle as one.
#pragma unroll 1
        for (int first = m_member / warpThreads * m_spacing; first < count; first += this->order().groups) {
            const int item = first + (m_member & (m_spacing - 1));
            ThreadGroup members = group();
            members.leads = members.leads && item < count;
            body(min(item, count - 1), members);
        }
        synchronise();
    }

    template <class Test>
    PAGEFIT_KERNEL double count(int rows, Test test) const
    {
        const double total = warpmates().count(rows, test);
        synchronise();
        return total;
    }

    template <class Test>
    PAGEFIT_KERNEL bool anyRow(int rows, Test test) const
    {
        bool found = false;
#pragma unroll 1
        for (int row = m_member; row < rows; row += m_size)
            found = test(row) || found;
        return any(found);
    }

private:
    /// The members of this team in this warp.
    PAGEFIT_KERNEL ThreadGroup warpmates() const
    {
        const int lanes = min(m_size, warpThreads);
        return {m_member & (lanes - 1), lanes, 1, static_cast<int>(threadIdx.x) & -lanes, false};
    }

    PAGEFIT_KERNEL ThreadGroup group() const
    {
        const int chain = over(m_member & (warpThreads - 1), m_spacing);
        return {chain, this->order().chains, m_spacing, static_cast<int>(threadIdx.x) - chain * m_spacing,
                chain == 0};
    }

    int m_size;
    int m_member;
    int m_spacing;
};

} // namespace pagefit
