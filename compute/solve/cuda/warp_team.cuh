#pragma once

#include "compute/solve/cuda/team_page.cuh"
#include "compute/solve/cuda/thread_group.cuh"

namespace pagefit {

/// The Team of SmallFit and SquareFit on the GPU. A block is one warp, with as many teams as it has room for.
/// Their size need not be a power of two, so that five outputs do not take the threads of eight. Work for the
/// whole team goes to as many members as the largest power of two in it. Every other thread mirrors one of
/// those, since a warp must shuffle as one.
template <int Parts>
class WarpTeam : public TeamPage<true, Parts> {
    using TeamPage<true, Parts>::order;

public:
    PAGEFIT_KERNEL WarpTeam(const Plan& plan, const PageArrays& pages, double* memory)
        : WarpTeam({plan, pages, quotient(warpThreads, plan.order.threads()), memory},
                   quotient(threadIdx.x, plan.order.threads()))
    {
    }

    PAGEFIT_KERNEL static void synchronise() { __syncwarp(); }
    PAGEFIT_KERNEL static bool any(bool mask) { return __any_sync(0xffffffff, mask) != 0; }

    template <class Body>
    PAGEFIT_KERNEL void forEach(int count, Body body) const
    {
#pragma unroll 1
        for (int item = m_member < joint() ? m_member : count; item < count; item += joint())
            body(item);
        __syncwarp();
    }

    template <class Body>
    PAGEFIT_KERNEL void forEachGroup(int count, Body body) const
    {
        const int groups = order().groups;
        const int row = quotient(m_member, groups);
        const int own = m_member - row * groups;
        // Groups with no item of their own repeat the last.
#pragma unroll 1
        for (int item = own; item - own < count; item += groups) {
            ThreadGroup members{row & (order().chains - 1), order().chains, groups, m_firstLane + own,
                                row == 0 && item < count};
            body(min(item, count - 1), members);
        }
    }

    template <class Test>
    PAGEFIT_KERNEL double count(int rows, Test test) const
    {
        return together().count(rows, test);
    }

    template <class Test>
    PAGEFIT_KERNEL bool anyRow(int rows, Test test) const
    {
        bool found = false;
#pragma unroll 2
        for (int row = m_member; row < rows; row += order().threads())
            found = test(row) || found;
        return any(found);
    }

    template <int Count, class Add>
    PAGEFIT_KERNEL RowSums<double, Count> sumTogether(int rows, Add add) const
    {
        const int chains = order().jointChains;
        return ThreadGroup{m_member & (chains - 1), chains, 1, m_firstLane}.template sum<Count>(rows, add);
    }

    /// Only the members that forEach() uses count, and only they get the answer.
    PAGEFIT_KERNEL double largestOfMembers(double value) const
    {
        together().fold([&](auto partners) { value = atLeast(value, partners(value)); });
        return value;
    }

private:
    /// Threads that are left over join the last team.
    PAGEFIT_KERNEL WarpTeam(const BlockOfPages& block, int team)
        : TeamPage<true, Parts>(block, min(team, block.teams - 1)),
          m_firstLane(min(team, block.teams - 1) * block.plan.order.threads()),
          m_member(static_cast<int>(threadIdx.x) - m_firstLane)
    {
    }

    PAGEFIT_KERNEL int joint() const
    {
        return bitFloor(order().threads());
    }
    PAGEFIT_KERNEL ThreadGroup together() const
    {
        return {m_member & (joint() - 1), joint(), 1, m_firstLane, false};
    }

    int m_firstLane;
    int m_member;
};

} // namespace pagefit
