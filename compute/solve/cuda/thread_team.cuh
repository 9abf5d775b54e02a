#pragma once

#include "compute/solve/cuda/elimination.cuh"
#include "compute/solve/cuda/stager.cuh"
#include "compute/solve/kernel/real_values.h"

#include <type_traits>

namespace pagefit {

/// The threads that share the rows of one sum, a chain each. They lie `spacing` lanes apart in a warp, so
/// that neighbours work on different sums of the same row and read A together. The whole warp must take part.
struct ThreadGroup {
    int chain;
    int chains;
    int spacing;
    bool leads;

    template <class Exchange>
    PAGEFIT_KERNEL void fold(Exchange exchange) const
    {
#pragma unroll 1
        for (int distance = chains * spacing / 2; distance >= spacing; distance /= 2)
            exchange([distance](auto value) { return __shfl_xor_sync(0xffffffff, value, distance); });
    }

    template <int Count, class Add>
    PAGEFIT_KERNEL RowSums<double, Count> sum(int rows, Add add) const
    {
        RowSums<double, Count> sums{};
#pragma unroll(Count <= 9 ? 4 : 2)
        for (int row = chain; row < rows; row += chains)
            add(row, sums);
        fold([&](auto partners) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                sums[i] += partners(sums[i]);
        });
        return sums;
    }

    template <class ValueOf>
    PAGEFIT_KERNEL double largest(int rows, ValueOf valueOf) const
    {
        double most = 0;
#pragma unroll 1
        for (int row = chain; row < rows; row += chains)
            most = atLeast(most, valueOf(row));
        fold([&](auto partners) { most = atLeast(most, partners(most)); });
        return most;
    }

    template <class Test>
    PAGEFIT_KERNEL double count(int rows, Test test) const
    {
        int total = 0;
#pragma unroll 4
        for (int row = chain; row < rows; row += chains)
            total += test(row) ? 1 : 0;
        fold([&](auto partners) { total += partners(total); });
        return total;
    }
};

/// The Team of kernel/staged_page.h on the GPU. A block is one team, or one warp of smaller teams, and every
/// barrier is the block's. A spare team repeats the last page, and writes nothing.
template <bool InSharedMemory, bool Eliminates = false, int Parts = 2>
class ThreadTeam {
public:
    using Real = double;
    using Mask = bool;
    static constexpr int parts = Parts;
    static constexpr bool readsInPlace = false;
    static constexpr bool hasManyRegisters = true;
    static constexpr bool eliminates = Eliminates;

    double* workspace;

    /// `memory` holds the workspaces of this block's teams.
    PAGEFIT_KERNEL ThreadTeam(const Plan& plan, const PageArrays& pages, double* memory)
        : m_plan(plan), m_pages(pages), m_size(plan.order.chains * plan.order.groups),
          m_member(static_cast<int>(threadIdx.x) & (m_size - 1))
    {
        const int team = over(static_cast<int>(threadIdx.x), m_size);
        const std::size_t page = std::size_t{blockIdx.x} * over(static_cast<int>(blockDim.x), m_size) + team;
        workspace = memory + team * plan.size;
        m_live = page < pages.pages;
        m_page = m_live ? page : pages.pages - 1;
        m_spacing = over(min(m_size, warpThreads), plan.order.chains);
    }

    PAGEFIT_KERNEL static void eliminate(Pair<double>* matrix, int stride, int order, const double* earlier)
    {
        Elimination::run(matrix, stride, order, earlier);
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
        forEach(rows * columns, [&](int cell) { body(cell / columns, cell % columns); });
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
        for (int first = m_member / warpThreads * m_spacing; first < count; first += m_plan.order.groups) {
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
        forEach(rows, [&](int row) { found = test(row) || found; });
        return any(found);
    }

    template <int Count, class Add>
    PAGEFIT_KERNEL RowSums<double, Count> sumTogether(int rows, Add add) const
    {
        return warpmates().template sum<Count>(rows, add);
    }

    PAGEFIT_KERNEL double largestOfMembers(double value) const
    {
        warpmates().fold([&](auto partners) { value = atLeast(value, partners(value)); });
        return value;
    }

    PAGEFIT_KERNEL void stage(int firstRow, int rows, int /*nextRow*/)
    {
        m_stager.stage({m_plan, m_pages, m_page, m_size, m_member, reinterpret_cast<Stored*>(workspace)},
                       firstRow, rows);
    }

    template <class T>
    PAGEFIT_KERNEL double read(const T* array, int perPage, int index) const
    {
        return array[m_page * perPage + index];
    }

    PAGEFIT_KERNEL static double lookUp(const double* table, double index)
    {
        return table[static_cast<int>(index)];
    }

    template <class T>
    PAGEFIT_KERNEL void write(T* array, int perPage, int index, double value) const
    {
        if (m_live)
            array[m_page * perPage + index] = static_cast<T>(value);
    }

    PAGEFIT_KERNEL void write(double* array, int perPage, int index, Pair<double> value) const
    {
        if (m_live)
            reinterpret_cast<Pair<double>*>(array)[m_page * perPage + index] = value;
    }

    PAGEFIT_KERNEL void write(double* array, int perPage, int index, Lone<double> value) const
    {
        write(array, perPage, index, Pair<double>{value.re, 0});
    }

private:
    using Stored = std::conditional_t<Parts == 1, double, double2>;

    /// The members of this team in this warp.
    PAGEFIT_KERNEL ThreadGroup warpmates() const
    {
        const int lanes = min(m_size, warpThreads);
        return {m_member & (lanes - 1), lanes, 1, false};
    }

    PAGEFIT_KERNEL ThreadGroup group() const
    {
        const int chain = over(m_member & (warpThreads - 1), m_spacing);
        return {chain, m_plan.order.chains, m_spacing, chain == 0};
    }

    const Plan& m_plan;
    const PageArrays& m_pages;
    int m_size;
    int m_member;
    int m_spacing;
    std::size_t m_page;
    bool m_live;
    Stager<InSharedMemory, Stored> m_stager;
};

} // namespace pagefit
