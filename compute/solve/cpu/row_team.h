#pragma once

#include "compute/solve/cpu/row_block.h"
#include "compute/solve/cpu/row_prefetcher.h"

namespace pagefit {

/// The Team of kernel/staged_page.h for a tall page on the CPU: one thread and one page, with a chain of each
/// sum in each vector lane, so the plan must have at least as many chains. A page is then not rearranged,
/// and only one has to stay in the cache for the check. It is also its own group.
template <class Tag, int N>
class RowTeam : public SerialTeam<double> {
public:
    using Real = double;
    using Mask = bool;
    static constexpr bool readsInPlace = true;
    static constexpr int lanes = RowBlock<Tag, N>::lanes;

    Real* const workspace;
    RowBlock<Tag, N> block;

    /// Works on the first page of every array. `following` is what this thread will work on next.
    RowTeam(const Plan& plan, const PageArrays& page, const PageArrays& following, Real* memory)
        : workspace(memory), block(plan, memory), m_plan(plan), m_page(page), m_next(plan, page, following)
    {
    }

    template <class Body>
    void forEachGroup(int count, Body body)
    {
        for (int item = 0; item < count; ++item)
            body(item, *this);
    }

    static bool any(bool mask) { return mask; }

    template <class Test>
    static bool anyRow(int rows, Test test)
    {
        VectorMask<Tag> found = test(PartialRowVector<Tag>{rows / lanes * lanes, rows - 1});
        for (int row = 0; row + lanes <= rows; row += lanes)
            found = test(RowVector<Tag>{row}) || found;
        return !simd::AllFalse(Tag(), found.raw);
    }

    template <class Test>
    static Real count(int rows, Test test)
    {
        int total = 0;
        for (int row = 0; row < rows; ++row)
            total += test(row) ? 1 : 0;
        return total;
    }

    template <int Count, class Add>
    RowSums<Real, Count> sum(int rows, Add add)
    {
        m_next.startSum();
        const int vectors = m_plan.order.chains / lanes;
        std::array<Sums<Count>, 32 / lanes> partial;
        int vector = 0;
        // So few sums would leave the processor waiting for each addition, so two vectors advance together.
        if constexpr (Count <= 5)
            for (; vector + 2 <= vectors; vector += 2)
                sumChains<2>(&partial[vector], vector * lanes, rows, add);
        for (; vector < vectors || vector == 0; ++vector)
            sumChains<1>(&partial[vector], vector * lanes, rows, add);
        addUpByHalves(partial.data(), vectors);
        RowSums<Real, Count> totals;
        PAGEFIT_UNROLL
        for (int i = 0; i < Count; ++i)
            totals[i] = foldRows(Tag(), partial[0][i].raw);
        return totals;
    }

    void stage(int firstRow, int rows, int nextRow, bool withInputs)
    {
        m_next.startBlock(std::max(nextRow, 0));
        block.aim(m_page, firstRow, rows, withInputs);
    }

    template <class T>
    static Real read(const T* array, int /*perPage*/, int index)
    {
        return array[index];
    }

    template <class T>
    static void write(T* array, int /*perPage*/, int index, Real value)
    {
        array[index] = static_cast<T>(value);
    }

    static void write(double* array, int /*perPage*/, int index, Pair<Real> value)
    {
        array[2 * index] = value.re;
        array[2 * index + 1] = value.im;
    }

private:
    template <int Count>
    using Sums = RowSums<VectorReal<Tag>, Count>;

    template <int Together, int Count, class Add>
    void sumChains(Sums<Count>* totals, int firstChain, int rows, Add add)
    {
        std::array<Sums<Count>, Together> sums;
        PAGEFIT_UNROLL
        for (int vector = 0; vector < Together; ++vector) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                sums[vector][i] = VectorReal<Tag>(0);
        }
        std::ptrdiff_t row = firstChain;
        RowPrefetcher::Cursors next = m_next.cursors;
        for (; row + Together * lanes <= rows; row += m_plan.order.chains) {
            next.fetchDuring<Together * lanes>();
            PAGEFIT_UNROLL
            for (int vector = 0; vector < Together; ++vector)
                add(RowVector<Tag>{row + vector * lanes}, sums[vector]);
        }
        m_next.cursors = next;
        PAGEFIT_UNROLL
        for (int vector = 0; vector < Together; ++vector, row += lanes) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                totals[vector][i] = sums[vector][i];
            if (row >= rows)
                continue;
            const PartialRowVector<Tag> last{static_cast<int>(row), rows - 1};
            add(last, sums[vector]);
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                totals[vector][i] = choose(last.live(), sums[vector][i], totals[vector][i]);
        }
    }

    const Plan& m_plan;
    const PageArrays& m_page;
    RowPrefetcher m_next;
};

} // namespace pagefit
