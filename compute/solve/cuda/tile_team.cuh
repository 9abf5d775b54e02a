#pragma once

#include "compute/solve/cuda/team_state.cuh"
#include "compute/solve/cuda/widening.cuh"
#include "compute/solve/kernel/tiled_rows.h"

namespace pagefit {

/// Starts to copy a matrix to rows that lie `stride` apart or, once it has `arrived`, widens it. Each thread
/// does both to the same values.
template <class Value>
__device__ __noinline__ void stageByRows(Matrices block, int rows, int columns, Value* target, int stride,
                                         bool arrived)
{
    const Runs runs = Runs::of(block, rows, columns, stride, 1);
    dealPlaces(runs.length, threadIdx.x, blockDim.x, [&](int place, int first, int every) {
        const CopySeries<Value> series{target + (first * runs.runStride + place * runs.valueStride),
                                       every * runs.runStride, (runs.count - first) * runs.runStride,
                                       static_cast<const char*>(block.first) + first * runs.runStep +
                                           place * runs.valueStep,
                                       every * runs.runStep};
        if (!copiesInFlight || !__isShared(target)) {
            series.copy(block.element);
        } else if (arrived) {
            // This way the compiler knows which memory it is.
            widenInPlace(static_cast<Value*>(__cvta_shared_to_generic(sharedAddress(series.target))),
                         series.targetStep, series.span, block.element);
        } else {
            series.start(block.element, false);
        }
    });
}

/// The Team of kernel/tile_work.h on the GPU: a block of threads. The blocks of a crew run at the same time,
/// and meet at its mailbox. The first posts each job there, and the others count themselves off when they are
/// done.
template <int Parts>
class TileTeam {
public:
    using Real = double;
    using Mask = bool;
    using Value = RealOrPair<Parts, double>;
    static constexpr int parts = Parts;
    static constexpr int termsAtOnce = 8;
    static constexpr bool readsInPlace = false;

    double* const& spare;
    double* const& whitened;
    double* const& workspace;
    double* const& block;
    Value* const corner;
    int stagedInputs = -1;
    int stagedOutputs = -1;

    /// `quick` has room for Crews::cornerSize doubles.
    PAGEFIT_KERNEL TileTeam(TeamState& state, const Crews& crews, double* quick)
        : spare(state.spare), whitened(state.whitened), workspace(state.workspace), block(state.block),
          corner(reinterpret_cast<Value*>(quick)), m_state(state), m_crews(crews)
    {
    }

    PAGEFIT_KERNEL void share(Job job, int mostTeams)
    {
        const int members = max(min(mostTeams, m_crews.teams), 1);
        if (members > 1)
            post(job, members);
        work(job, 0, members);
        if (members == 1)
            return;
        if (threadIdx.x == 0) {
            volatile unsigned& done = m_state.mailbox->done;
            while (done != members - 1) {
            }
            done = 0;
            __threadfence();
        }
        synchronise();
    }

    PAGEFIT_KERNEL void dismissCrew() { post({}, 0); }

    /// What the other teams of a crew do, until they are dismissed.
    PAGEFIT_KERNEL void serve(int member)
    {
        auto& posted = *reinterpret_cast<Notice*>(corner);
        for (unsigned long long last = 0;;) {
            if (threadIdx.x == 0) {
                Notice notice;
                do {
                    pause();
                    notice.bits = *static_cast<volatile unsigned long long*>(&m_state.mailbox->notice);
                } while (notice.bits == last || (notice.members() != 0 && notice.members() <= member));
                __threadfence();
                posted = notice;
            }
            synchronise();
            const Notice notice = posted;
            if (notice.members() == 0)
                return;
            last = notice.bits;
            work(notice.job(), member, notice.members());
            synchronise();
            if (threadIdx.x == 0) {
                __threadfence();
                atomicAdd(&m_state.mailbox->done, 1);
            }
        }
    }

    PAGEFIT_KERNEL static void synchronise() { __syncthreads(); }
    PAGEFIT_KERNEL static bool any(bool mask) { return __syncthreads_or(mask) != 0; }

    /// Doubles that are not negative are ordered as their bits are.
    PAGEFIT_KERNEL static void raise(double& target, double value)
    {
        atomicMax(reinterpret_cast<long long*>(&target), __double_as_longlong(value));
    }

    template <class Body>
    PAGEFIT_KERNEL static void forEach(int count, Body body)
    {
#pragma unroll 1
        for (int item = threadIdx.x; item < count; item += blockDim.x)
            body(item);
        synchronise();
    }

    template <class Body>
    PAGEFIT_KERNEL static void forEachCell(int rows, int columns, Body body)
    {
        dealCells(rows, columns, body);
        synchronise();
    }

    template <class Body>
    PAGEFIT_KERNEL static void forEachStrip(int rows, int columns, Body body)
    {
        forEachCell(rows, columns, [&](int i, int j) { body(i, Strip{j}); });
    }

    /// One warp does it, whose steps are shorter than a block's.
    template <class Start, class Body>
    PAGEFIT_KERNEL static void forEachPivot(int rows, Start start, Body body)
    {
#pragma unroll 1
        for (int j = threadIdx.x < warpThreads ? 0 : rows; j < rows; ++j) {
            const double started = start(j);
            const int l = threadIdx.x % panelRows;
#pragma unroll 1
            for (int i = j + threadIdx.x / panelRows; i <= l && l < rows; i += warpThreads / panelRows)
                body(j, started, i, l);
            __syncwarp();
        }
        synchronise();
    }

    template <class Test>
    PAGEFIT_KERNEL static double count(int rows, Test test)
    {
        int total = 0;
#pragma unroll 1
        for (int row = threadIdx.x; row - static_cast<int>(threadIdx.x) < rows; row += blockDim.x)
            total += __syncthreads_count(row < rows && test(row));
        return total;
    }

    template <class Test>
    PAGEFIT_KERNEL static bool anyRow(int rows, Test test)
    {
        return count(rows, test) > 0;
    }

    PAGEFIT_KERNEL void multiply(const Product<Value>& product)
    {
        if constexpr (hasTensorCode)
            if (m_crews.tensorCores) {
                m_nextTile = multiplyOnTensorCores(product, m_nextTile);
                return;
            }
        multiplyPlainly(product);
    }

    PAGEFIT_KERNEL void sumSquares(const Value* matrix, int stride, int rows, int columns, double* totals,
                                   bool first) const
    {
        // The warp that is next in turn for a tile is the first to be idle.
        sumColumnSquares(matrix, stride, 1, rows, columns, totals, first,
                         m_nextTile * warpThreads + threadIdx.x % warpThreads, blockDim.x);
    }

    PAGEFIT_KERNEL void stage(int firstRow, int rows, Value* inputs, Value* outputs) const
    {
        const auto stageSide = [&](Matrices side, int columns, Value* target, bool arrived) {
            side.first = side.at(0, firstRow, 0);
            if (target != nullptr &&
                (!arrived || (copiesInFlight && m_crews.blockIsShared && needsWidening<Value>(side.element))))
                stageByRows(side, rows, columns, target, m_state.plan.stride, arrived);
        };
#pragma unroll 1
        for (int arrived = 0; arrived < 2; ++arrived) {
            stageSide(m_state.page.a, m_state.plan.columns, inputs, arrived != 0);
            stageSide(m_state.page.b, m_state.plan.outputs, outputs, arrived != 0);
            finishCopies();
        }
        synchronise();
    }

    template <class T>
    PAGEFIT_KERNEL static double read(const T* array, int /*perPage*/, int index)
    {
        return array[index];
    }

    template <class T>
    PAGEFIT_KERNEL static void write(T* array, int /*perPage*/, int index, double value)
    {
        array[index] = static_cast<T>(value);
    }

    PAGEFIT_KERNEL static void write(double* array, int /*perPage*/, int index, Pair<double> value)
    {
        reinterpret_cast<Pair<double>*>(array)[index] = value;
    }

private:
    static_assert(Crews::cornerSize >= Parts * (panelRows + 1) * panelRows);

    struct Strip {
        int column;

        PAGEFIT_KERNEL int end() const { return column + 1; }
        PAGEFIT_KERNEL static Value zeros() { return {}; }
        PAGEFIT_KERNEL Value load(const Value* row) const { return row[column]; }
        PAGEFIT_KERNEL void store(Value* row, Value value) const { row[column] = value; }
    };

    /// A job in one word, which no team can see half written: its serial number, members, task and argument.
    struct Notice {
        unsigned long long bits;

        PAGEFIT_KERNEL int members() const { return bits >> 32 & 0xffff; }
        PAGEFIT_KERNEL Job job() const
        {
            return {static_cast<Task>(bits >> 16 & 0xff), static_cast<int>(bits & 0xffff)};
        }
    };

    PAGEFIT_KERNEL static void pause()
    {
#if __CUDA_ARCH__ >= 700
        __nanosleep(200);
#endif
    }

    PAGEFIT_KERNEL void post(Job job, int members)
    {
        synchronise();
        if (threadIdx.x != 0)
            return;
        const auto field = [](int value, int place) {
            return static_cast<unsigned long long>(value) << place;
        };
        __threadfence();
        *static_cast<volatile unsigned long long*>(&m_state.mailbox->notice) =
            field(++m_state.posted, 48) | field(members, 32) | field(static_cast<int>(job.task), 16) |
            job.argument;
    }

    PAGEFIT_KERNEL void work(Job job, int member, int members)
    {
        if ((m_crews.byThreads || (hasTensorCode && m_crews.streams)) &&
            (job.task == Task::Gram || job.task == Task::Residuals || job.task == Task::Leverages)) {
            const bool single = isSingle(m_state.page.a.element);
            bool suspect = false;
            if (m_crews.byThreads)
                suspect = single ? dealChunks<Parts, float>(m_state, job.task, member, members)
                                 : dealChunks<Parts, double>(m_state, job.task, member, members);
            else if constexpr (hasTensorCode)
                suspect = Parts == 1 && !single
                              ? streamChunks<1, double>(m_state, job.task, member, members)
                              : streamChunks<Parts, float>(m_state, job.task, member, members);
            // Where a row may dominate, the team makes its share again by tiles, which seek it.
            if (!any(suspect))
                return;
        }
        TileWork<TileTeam>{{{{*this, m_state.plan}}, m_state.page}}.run(job, member, members);
    }

    TeamState& m_state;
    const Crews& m_crews;
    int m_nextTile = threadIdx.x / warpThreads;
};

} // namespace pagefit
