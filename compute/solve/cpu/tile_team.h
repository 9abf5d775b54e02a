#pragma once

#include "compute/base/parallel.h"
#include "compute/solve/cpu/lane_blocks.h"
#include "compute/solve/cpu/serial_team.h"
#include "compute/solve/cpu/tile_product.h"
#include "compute/solve/cpu/widen.h"
#include "compute/solve/kernel/tiled_rows.h"

#include <span>

namespace pagefit {

/// The Team of kernel/tile_work.h on the CPU: one thread, with neighbouring columns in the lanes of a vector.
template <int Parts>
struct TileTeam : SerialTeam<double, Parts> {
    using Real = double;
    using Mask = bool;
    using Value = RealOrPair<Parts, double>;
    static constexpr bool readsInPlace = false;

    const Plan& plan;
    const PageArrays& page;
    std::span<TileTeam> crew;
    double* workspace;
    double* spare;
    double* block;
    double* whitened;
    Value* corner;
    int stagedInputs = -1;
    int stagedOutputs = -1;

    void share(Job job, int mostTeams) const
    {
        const int members = std::clamp(mostTeams, 1, static_cast<int>(crew.size()));
        if (members == 1)
            crew[0].work(job, 0, 1);
        else
            shareAmong(members, job);
    }

    static bool any(bool mask) { return mask; }
    static void raise(double& target, double value) { target = std::max(target, value); }

    template <class Test>
    static double count(int rows, Test test)
    {
        int total = 0;
        for (int row = 0; row < rows; ++row)
            total += test(row) ? 1 : 0;
        return total;
    }

    template <class Test>
    static bool anyRow(int rows, Test test)
    {
        return count(rows, test) > 0;
    }

    template <class Body>
    static void forEachStrip(int rows, int columns, Body body)
    {
        for (int i = 0; i < rows; ++i)
            for (int first = 0; first < columns; first += Strip<Parts>::width)
                body(i, Strip<Parts>(first, columns));
    }

    template <class Start, class Body>
    static void forEachPivot(int rows, Start start, Body body)
    {
        for (int j = 0; j < rows; ++j) {
            const double started = start(j);
            for (int l = j; l < rows; ++l)
                body(j, started, j, l);
            for (int i = j + 1; i < rows; ++i)
                for (int l = i; l < rows; ++l)
                    body(j, started, i, l);
        }
    }

    static void multiply(const Product<Value>& product) { multiplyInTiles<Parts>(product); }

    static void sumSquares(const Value* matrix, int stride, int rows, int columns, double* totals, bool first)
    {
        constexpr int width = Strip<Parts>::width;
        int column = 0;
        for (; column + 3 * width < columns; column += 4 * width)
            sumSomeSquares<4>(matrix + column, stride, rows, columns - column, totals + column, first);
        for (; column < columns; column += width)
            sumSomeSquares<1>(matrix + column, stride, rows, columns - column, totals + column, first);
    }

    void stage(int firstRow, int rows, Value* inputs, Value* outputs) const
    {
        const bool backwards = firstRow < stagedInputs;
        const auto stageSide = [&](const Matrices& side, int columns, Value* target) {
            const std::ptrdiff_t ahead = firstRow == 0 && (backwards || rows == plan.rows) ? side.pageStep
                                         : backwards ? -plan.order.blockRows * side.rowStep
                                                     : rows * side.rowStep;
            widenRows(side, firstRow, rows, columns, target, plan.stride, 1, ahead);
        };
        if (inputs != nullptr)
            stageSide(page.a, plan.columns, inputs);
        stageSide(page.b, plan.outputs, outputs);
    }

    template <class T>
    static double read(const T* array, int /*perPage*/, int index)
    {
        return array[index];
    }

    template <class T>
    static void write(T* array, int /*perPage*/, int index, double value)
    {
        array[index] = static_cast<T>(value);
    }

    static void write(double* array, int /*perPage*/, int index, Pair<double> value)
    {
        array[2 * index] = value.re;
        array[2 * index + 1] = value.im;
    }

private:
    [[gnu::flatten, gnu::noinline]] void work(Job job, int member, int members)
    {
        const TileWork<TileTeam> tiles{{{{*this, plan}}, page}};
        if (LaneBlocks<TileTeam>::suit(plan, job.task))
            LaneBlocks<TileTeam>(tiles, job.task).run(member, members);
        else
            tiles.run(job, member, members);
    }

    [[gnu::noinline]] void shareAmong(int members, Job job) const
    {
        parallelFor(members, 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t member = begin; member < end; ++member)
                crew[member].work(job, static_cast<int>(member), members);
        });
    }

    /// Each sum waits for its last term, so several vectors advance together.
    template <int Vectors>
    static void sumSomeSquares(const Value* matrix, std::ptrdiff_t stride, int rows, int columns,
                               double* totals, bool first)
    {
        constexpr int width = Strip<Parts>::width;
        const Strip<Parts> edge((Vectors - 1) * width, columns);
        std::array<Lanes, Vectors> sums;
        PAGEFIT_UNROLL
        for (Lanes& sum : sums)
            sum = Lanes(0.0);
        for (int row = 0; row < rows; ++row, matrix += stride) {
            PAGEFIT_UNROLL
            for (int vector = 0; vector < Vectors; ++vector) {
                const Lanes parts = vector + 1 < Vectors
                                        ? Lanes(simd::LoadU(LaneTag(), &matrix[vector * width].re))
                                        : edge.load(matrix).parts;
                sums[vector] = mulAdd(parts, parts, sums[vector]);
                if constexpr (Parts == 2) {
                    const Lanes other(simd::Shuffle01(parts.raw));
                    sums[vector] = mulAdd(other, other, sums[vector]);
                }
            }
        }
        std::array<double, Vectors * laneCount> found{};
        PAGEFIT_UNROLL
        for (int vector = 0; vector < Vectors; ++vector)
            simd::StoreU(sums[vector].raw, LaneTag(), &found[vector * laneCount]);
        for (int j = 0; j < std::min(columns, Vectors * width); ++j)
            totals[j] = first ? found[Parts * j] : totals[j] + found[Parts * j];
    }
};

} // namespace pagefit
