#pragma once

#include "compute/base/lanes.h"
#include "compute/solve/cpu/lane_loader.h"
#include "compute/solve/cpu/lane_prefetcher.h"
#include "compute/solve/cpu/serial_team.h"
#include "compute/solve/kernel/page_offsets.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace pagefit {

/// The Team of kernel/staged_page.h on the CPU: one thread, with a page in each vector lane. No lane ever
/// needs another's value. It is also its own group. Spare lanes repeat the last page, and write nothing.
template <int Parts>
class LaneTeam : public SerialTeam<Lanes, Parts> {
public:
    using Real = Lanes;
    using Mask = LaneMask;
    using Value = RealOrPair<Parts, Real>;
    static constexpr bool readsInPlace = false;
    static constexpr bool showsChains = true;

    Real* const workspace;

    /// `following` is what this thread will work on next.
    LaneTeam(const Plan& plan, const PageArrays& pages, std::size_t firstPage, const PageArrays& following,
             Real* memory)
        : workspace(memory), m_plan(plan), m_pages(pages), m_firstPage(firstPage),
          m_live(static_cast<int>(std::min<std::size_t>(laneCount, pages.pages - firstPage)))
    {
        if (staysInCache(plan))
            m_next.aim(plan, following, 0, plan.rows, 2);
    }

    template <class Body>
    void forEachGroup(int count, Body body)
    {
        for (int item = 0; item < count; ++item)
            body(item, *this);
    }

    static bool any(Mask mask) { return !simd::AllFalse(LaneTag(), mask.raw); }

    template <int Count, class Add>
    RowSums<Real, Count> sum(int rows, Add add)
    {
        return sumInChains<Count>(m_plan.order.chains, rows, add);
    }

    template <int Count, class Add>
    RowSums<Real, Count> sumTogether(int rows, Add add)
    {
        return sumInChains<Count>(m_plan.order.jointChains, rows, add);
    }

    /// The same, and shows the sums of each chain to `see`.
    template <int Count, class Add, class See>
    RowSums<Real, Count> sumShowingChains(int rows, Add add, See see)
    {
        return sumInChains<Count>(m_plan.order.jointChains, rows, add, see);
    }

    static Real largestOfMembers(Real value) { return value; }

    template <class Test>
    static bool anyRow(int rows, Test test)
    {
        Mask found;
        for (int row = 0; row < rows; ++row)
            found = test(row) || found;
        return any(found);
    }

    template <class Test>
    static Real count(int rows, Test test)
    {
        // A set mask is the integer -1. Counting up from the bits of 2⁵² saves a conversion.
        const simd::RebindToSigned<LaneTag> integers;
        const auto counted = [&](auto total, int row) {
#if HWY_TARGET <= HWY_AVX3
            return simd::IfThenElse(simd::RebindMask(integers, test(row).raw),
                                    simd::Add(total, simd::Set(integers, 1)), total);
#else
            return simd::Sub(total, simd::BitCast(integers, simd::VecFromMask(LaneTag(), test(row).raw)));
#endif
        };
        // One total would leave the processor waiting for each addition.
        auto first = simd::BitCast(integers, Real(0x1p52).raw);
        auto second = simd::Zero(integers);
        auto third = second;
        auto fourth = second;
        int row = 0;
        for (; row + 4 <= rows; row += 4) {
            first = counted(first, row);
            second = counted(second, row + 1);
            third = counted(third, row + 2);
            fourth = counted(fourth, row + 3);
        }
        for (; row < rows; ++row)
            first = counted(first, row);
        const auto total = simd::Add(simd::Add(first, second), simd::Add(third, fourth));
        return Real(simd::BitCast(LaneTag(), total)) - Real(0x1p52);
    }

    void stage(int firstRow, int rows, int nextRow, bool withInputs)
    {
        auto* target = reinterpret_cast<Value*>(workspace);
        const auto stageColumns = [&](const Matrices& matrices, int columns, Value* start) {
            loadLanes(matrices, m_firstPage, m_live, {firstRow, rows, columns, m_plan.stride}, start);
        };
        if (withInputs)
            stageColumns(m_pages.a, m_plan.columns, target);
        stageColumns(m_pages.b, m_plan.outputs, target + m_plan.columns * m_plan.stride);
        // A wide page has no sum over rows, during which the next pages would be fetched.
        if (m_plan.family == KernelFamily::WideFit)
            m_next.fetchSome();
        if (nextRow >= 0 && !staysInCache(m_plan))
            m_next.aim(m_plan, pagesFrom(m_plan, m_pages, m_firstPage), nextRow,
                       std::min(m_plan.order.blockRows, m_plan.rows - nextRow), 1);
    }

    template <class T>
    [[nodiscard]] Real read(const T* array, int perPage, int index) const
    {
        alignas(Real) std::array<double, laneCount> values{};
        for (int lane = 0; lane < laneCount; ++lane)
            values[lane] = array[page(lane) * perPage + index];
        return Real(simd::Load(LaneTag(), values.data()));
    }

    static Real lookUp(const double* table, Real index)
    {
        auto values = spread(index);
        for (double& value : values)
            value = table[static_cast<std::size_t>(value)];
        return Real(simd::LoadU(LaneTag(), values.data()));
    }

    template <class T>
    void write(T* array, int perPage, int index, Real value) const
    {
        const auto values = spread(value);
        forEachPlace(array + index, perPage,
                     [&](int lane, T* place) { *place = static_cast<T>(values[lane]); });
    }

    void write(double* array, int perPage, int index, Pair<Real> value) const
    {
        const std::array pairs{spread(Real(simd::InterleaveLower(LaneTag(), value.re.raw, value.im.raw))),
                               spread(Real(simd::InterleaveUpper(LaneTag(), value.re.raw, value.im.raw)))};
        forEachPlace(array + 2 * index, 2 * perPage, [&](int lane, double* place) {
            std::memcpy(place, &pairs[lane % 2][lane - lane % 2], 2 * sizeof(double));
        });
    }

private:
    /// Visits one result of each page in hand. Results can outweigh the inputs, so the next ones are fetched.
    template <class T, class Visit>
    void forEachPlace(T* ofPageZero, std::size_t perPage, Visit visit) const
    {
        T* const first = ofPageZero + m_firstPage * perPage;
        if (m_firstPage + 2 * laneCount > m_pages.pages) [[unlikely]] {
            for (int lane = 0; lane < m_live; ++lane)
                visit(lane, first + lane * perPage);
            return;
        }
        PAGEFIT_UNROLL
        for (int lane = 0; lane < laneCount; ++lane) {
            __builtin_prefetch(first + (laneCount + lane) * perPage, 1);
            visit(lane, first + lane * perPage);
        }
    }

    template <int Together, int Count, class Add>
    void sumChains(RowSums<Real, Count>* totals, int firstChain, int chains, int rows, Add add)
    {
        std::array<RowSums<Real, Count>, Together> sums;
        PAGEFIT_UNROLL
        for (int chain = 0; chain < Together; ++chain) {
            m_next.fetchSome();
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                sums[chain][i] = Real(0);
        }
        int row = firstChain;
        for (; row + Together <= rows; row += chains) {
            PAGEFIT_UNROLL
            for (int chain = 0; chain < Together; ++chain)
                add(row + chain, sums[chain]);
        }
        if (Together > 1 && row < rows)
            add(row, sums[0]);
        PAGEFIT_UNROLL
        for (int chain = 0; chain < Together; ++chain) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                totals[chain][i] = sums[chain][i];
        }
    }

    template <int Count, class Add, class... See>
    RowSums<Real, Count> sumInChains(int chains, int rows, Add add, See... see)
    {
        std::array<RowSums<Real, Count>, 32> partial;
        int chain = 0;
        // So few sums would leave the processor waiting for each addition, so two chains advance together.
        if constexpr (Count <= 5)
            for (; chain + 2 <= chains; chain += 2)
                sumChains<2>(&partial[chain], chain, chains, rows, add);
        for (; chain < chains || chain == 0; ++chain)
            sumChains<1>(&partial[chain], chain, chains, rows, add);
        (std::for_each_n(partial.begin(), chains, see), ...);
        addUpByHalves(partial.data(), chains);
        // GCC would copy the whole with a string instruction, which takes longer than a short sum.
        RowSums<Real, Count> totals;
        PAGEFIT_UNROLL
        for (int i = 0; i < Count; ++i)
            totals[i] = partial[0][i];
        return totals;
    }

    static std::array<double, laneCount> spread(Real value)
    {
        std::array<double, laneCount> values{};
        simd::StoreU(value.raw, LaneTag(), values.data());
        return values;
    }

    [[nodiscard]] std::size_t page(int lane) const
    {
        return m_firstPage + std::min(lane, m_live - 1);
    }

    const Plan& m_plan;
    const PageArrays& m_pages;
    std::size_t m_firstPage;
    int m_live;
    LanePrefetcher m_next;
};

} // namespace pagefit
