#pragma once

#include "compute/solve/cpu/lane_loader.h"
#include "compute/solve/cpu/lane_prefetcher.h"
#include "compute/solve/cpu/lane_workspace.h"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/tile_work.h"

namespace pagefit {

/// The passes of TileWork over a narrow page with several chunks, where tiles would be mostly edges. Each
/// block of rows is a chain of its own, so neighbouring blocks go into the lanes of a vector and keep their
/// bits.
template <class Team>
class LaneBlocks : TileWork<Team> {
    using Base = TileWork<Team>;
    using Base::k, Base::n, Base::pages, Base::plan;
    static constexpr int parts = Team::parts;
    using Scalar = typename Base::Value;
    using Value = RealOrPair<parts, Lanes>;

public:
    static bool suit(const Plan& layout, Task task)
    {
        // Tiles spare the rearranging, which pays once they are full: with a vector of outputs, or with more
        // columns than these.
        constexpr int mostOutputReals = 8;
        constexpr int mostReals = 64;
        return layout.chunks > 1 && task < Task::FoldGroups && task != Task::Underflow &&
               parts * layout.outputs <= mostOutputReals &&
               (hasTriangle(task) ? parts * (layout.columns + layout.outputs) : layout.columns) <= mostReals;
    }

    LaneBlocks(const Base& work, Task task)
        : Base(work), m_task(task), m_stride(std::max(vectorsInCache / parts / (n() + k()) / 4, 1) * 4),
          m_memory(static_cast<std::size_t>(parts * laneCount) * (n() + k()) * (m_stride + n() + 1))
    {
    }

    [[gnu::flatten, gnu::noinline]] void run(int member, int members)
    {
        const int firstChunk = plan.chunks * member / members;
        const int endChunk = plan.chunks * (member + 1) / members;
        for (int chunk = firstChunk; chunk < endChunk; ++chunk)
            this->startKey(m_task, chunk);
        const int size = plan.order.blockRows;
        const int first = firstChunk * blocksPerChunk();
        const int end = std::min(endChunk * blocksPerChunk(), blocksOfPage());
        // A shorter block at the end has the lanes to itself.
        const int endOfWhole = std::min(end, plan.rows / size);
        const int turns = (endOfWhole - first + laneCount - 1) / laneCount;
        const int allTurns = turns + end - endOfWhole;
        for (int step = 0; step < allTurns; ++step) {
            const int turn = backwards() ? allTurns - 1 - step : step;
            m_block = std::min(first + turn * laneCount, endOfWhole);
            m_live = std::clamp(endOfWhole - m_block, 1, laneCount);
            sumBlocks(turn < turns ? size : plan.rows % size);
            addToChunks();
        }
    }

private:
    /// 24 KiB of staged rows stay in the first cache beside their sums.
    static constexpr int vectorsInCache = 3072 / laneCount;
    /// So many sums advance together, which keeps the multipliers busy.
    static constexpr int together = 8 / parts;

    [[nodiscard]] bool backwards() const { return m_task >= Task::Residuals; }
    [[nodiscard]] int blocksPerChunk() const { return plan.order.chunkRows / plan.order.blockRows; }
    [[nodiscard]] int blocksOfPage() const { return (plan.rows - 1) / plan.order.blockRows + 1; }
    [[nodiscard]] int rowOf(int lane, int row) const
    {
        return (m_block + std::min(lane, m_live - 1)) * plan.order.blockRows + row;
    }

    /// The staged rows of a column of [A B].
    [[nodiscard]] Value* staged(int j) const { return m_memory.template as<Value>() + j * m_stride; }
    /// Aᴴ times that column, and then its square.
    [[nodiscard]] Value* sums(int j) const { return staged(n() + k()) + j * (n() + 1); }

    static Value inLanes(Scalar value)
    {
        if constexpr (parts == 1)
            return {Lanes(value.re)};
        else
            return {Lanes(value.re), Lanes(value.im)};
    }

    static double ofLane(const Lanes& values, int lane) { return values.raw.raw[lane]; }

    void sumBlocks(int rows)
    {
        const int from = this->firstColumn(m_task);
        const int end = this->endColumn(m_task);
        std::fill(sums(from), sums(end), inLanes({}));
        const int turnRows = laneCount * plan.order.blockRows;
        const int nextRow = std::max(rowOf(0, backwards() ? -turnRows : turnRows), 0);
        m_next.aimAtRows(plan, pages, nextRow, std::min(turnRows, plan.rows - nextRow),
                         ((rows - 1) / m_stride + 1) * (end - from + 2));
        for (int firstRow = 0; firstRow < rows; firstRow += m_stride) {
            const int count = std::min(m_stride, rows - firstRow);
            stage(firstRow, count);
            if (m_task == Task::Whitened)
                whiten(count);
            for (int j = from; j < end; ++j) {
                m_next.fetchSome();
                if (backwards())
                    combine(j, count, n(), [&](int i) { return this->solution(i, j - n()); });
                const int inputs = std::min(j + 1, n());
                for (int i = 0; i < inputs; i += together)
                    withFixedColumns<together>(std::min(inputs - i, together), [&](auto fixed) {
                        constexpr int some = decltype(fixed)::value;
                        i == 0 && j >= n() ? addProducts<some, true>(i, j, count)
                                           : addProducts<some, false>(i, j, count);
                    });
            }
            if (m_task == Task::Leverages)
                findDominantRow(firstRow, count);
        }
    }

    void stage(int firstRow, int rows)
    {
        const auto stageSide = [&](Matrices side, int columns, Value* target) {
            m_next.fetchSome();
            side.pageStep = plan.order.blockRows * side.rowStep;
            loadLanes(side, m_block, m_live, {firstRow, rows, columns, m_stride}, target);
        };
        stageSide(pages.a, n(), staged(0));
        stageSide(pages.b, k(), staged(n()));
        for (int row = 0; row < rows && pages.altersRows(); ++row) {
            std::array<double, laneCount> weights{};
            for (int lane = 0; lane < laneCount; ++lane)
                if (const int own = rowOf(lane, firstRow + row); !this->leavesOut(pages, own))
                    weights[lane] = pages.weights != nullptr ? pages.weights[own] : 1;
            const Lanes root = squareRoot(Lanes(simd::LoadU(LaneTag(), weights.data())));
            for (int j = 0; j < n() + k(); ++j)
                staged(j)[row] = choose(root == Lanes(0.0), inLanes({}), scaled(staged(j)[row], root));
        }
    }

    /// Those of column j with `Count` inputs from the `first` on.
    template <int Count, bool WithSquare>
    void addProducts(int first, int j, int rows) const
    {
        const std::ptrdiff_t stride = m_stride;
        const Value* const inputs = staged(first);
        const Value* const column = staged(j);
        Value* const totals = sums(j);
        std::array<Value, Count> held;
        PAGEFIT_UNROLL
        for (int i = 0; i < Count; ++i)
            held[i] = totals[first + i];
        Lanes square = totals[n()].re;
        for (int row = 0; row < rows; ++row) {
            const Value value = column[row];
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                held[i] = plusConjProduct(held[i], inputs[i * stride + row], value);
            if constexpr (WithSquare)
                square = plusDot(square, value, value);
        }
        PAGEFIT_UNROLL
        for (int i = 0; i < Count; ++i)
            totals[first + i] = held[i];
        totals[n()].re = square;
    }

    /// Takes the first `terms` columns, each times its factor, off a column of B. One of A becomes their sum.
    /// The stride leaves room for rows in fours.
    template <class Factor>
    void combine(int j, int rows, int terms, Factor factorOf) const
    {
        constexpr int atOnce = 4;
        const bool subtracts = j >= n();
        for (int first = 0; first < rows; first += atOnce) {
            std::array<Value, atOnce> held;
            PAGEFIT_UNROLL
            for (int row = 0; row < atOnce; ++row)
                held[row] = subtracts ? staged(j)[first + row] : inLanes({});
            const Value* input = staged(0) + first;
            for (int i = 0; i < terms; ++i, input += m_stride) {
                const Value factor = inLanes(scaled(factorOf(i), subtracts ? -1.0 : 1.0));
                PAGEFIT_UNROLL
                for (int row = 0; row < atOnce; ++row)
                    held[row] = plusProduct(held[row], input[row], factor);
            }
            PAGEFIT_UNROLL
            for (int row = 0; row < atOnce; ++row)
                staged(j)[first + row] = held[row];
        }
    }

    void whiten(int rows) const
    {
        for (int j = n() - 1; j >= 0; --j)
            combine(j, rows, j + 1, [&](int i) { return this->turned(i, j); });
    }

    /// It spoils the staged A.
    void findDominantRow(int firstRow, int rows) const
    {
        const Lanes harmless(this->harmlessRowSquare());
        LaneMask suspect;
        for (int row = 0; row < rows; ++row) {
            Lanes total(0.0);
            for (int j = 0; j < n(); ++j)
                total = mulAdd(squared(staged(j)[row]), Lanes(this->inverseSquare(j)), total);
            suspect = suspect || total > harmless;
        }
        if (simd::AllFalse(LaneTag(), suspect.raw))
            return;
        whiten(rows);
        for (int row = 0; row < rows; ++row) {
            Lanes leverage(0.0);
            for (int j = 0; j < n(); ++j)
                leverage = plusDot(leverage, staged(j)[row], staged(j)[row]);
            for (int lane = 0; lane < m_live && !simd::AllFalse(LaneTag(), dominates(leverage).raw); ++lane)
                Team::raise(*this->totalsOfChunk((m_block + lane) / blocksPerChunk()).key,
                            dominanceKey(ofLane(leverage, lane), rowOf(lane, firstRow + row)));
        }
    }

    void addToChunks() const
    {
        for (int step = 0; step < m_live; ++step) {
            const int lane = backwards() ? m_live - 1 - step : step;
            const int block = m_block + lane;
            const bool first = backwards()
                                   ? (block + 1) % blocksPerChunk() == 0 || block + 1 == blocksOfPage()
                                   : block % blocksPerChunk() == 0;
            const auto totals = this->totalsOfChunk(block / blocksPerChunk());
            for (int j = this->firstColumn(m_task); j < this->endColumn(m_task); ++j) {
                const Value* const column = sums(j);
                Scalar* total = totals.matrix + j;
                for (int i = 0, inputs = std::min(j + 1, n()); i < inputs; ++i, total += plan.factorStride) {
                    Base::gather(total->re, ofLane(column[i].re, lane), first);
                    if constexpr (parts == 2)
                        Base::gather(total->im, ofLane(column[i].im, lane), first);
                }
                if (j >= n())
                    Base::gather(totals.squares[j - n()], ofLane(column[n()].re, lane), first);
            }
        }
    }

    Task m_task;
    int m_stride;
    LaneWorkspace m_memory;
    LanePrefetcher m_next;
    int m_block = 0; ///< in the first lane
    int m_live = 0;  ///< lanes; the others repeat the last block
};

} // namespace pagefit
