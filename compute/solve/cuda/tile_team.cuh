#pragma once

#include "compute/solve/card_limits.h"
#include "compute/solve/cuda/tensor_product.cuh"
#include "compute/solve/cuda/widening.cuh"
#include "compute/solve/kernel/tiled_rows.h"

namespace pagefit {

/// Neighbouring threads take the values that are neighbours in memory.
template <class Value>
__device__ __noinline__ void stageByRows(Matrices block, int rows, int columns, Value* target, int stride)
{
    const bool byRows = columns > 1 && abs(block.columnStep) < abs(block.rowStep);
    const int runs = byRows ? rows : columns;
    const int length = byRows ? columns : rows;
    const int runStride = byRows ? stride : 1;
    const int valueStride = byRows ? 1 : stride;
    const std::ptrdiff_t runStep = byRows ? block.rowStep : block.columnStep;
    const std::ptrdiff_t valueStep = byRows ? block.columnStep : block.rowStep;
    const auto forEachValue = [&](auto visit) {
        dealCells(runs, length, [&](int run, int place) {
            visit(target[run * runStride + place * valueStride],
                  static_cast<const char*>(block.first) + run * runStep + place * valueStep);
        });
    };
    if (!copiesInFlight || !__isShared(target)) {
        forEachValue(
            [&](Value& value, const char* source) { value = widened<Value>(source, block.element); });
        return;
    }
    forEachValue([&](Value& value, const char* source) { startCopy(&value, source, block.element, false); });
    if (needsWidening<Value>(block.element)) {
        finishCopies();
        forEachValue([&](Value& value, const char*) { value = widened<Value>(&value, block.element); });
    }
}

/// What all threads of a block know alike. It lies in shared memory, since the products need the registers.
struct TeamState {
    Plan plan;
    PageArrays page;
    FitArrays results;
    double* spare;
    double* whitened;
    double* workspace;
    double* block;
    Mailbox* mailbox;
    int posted; ///< jobs so far
};
static_assert(sizeof(TeamState) <= Crews::stateSize * sizeof(double));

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
        sumColumnSquares(matrix, stride, 1, rows, columns, totals, first, m_nextTile);
    }

    PAGEFIT_KERNEL void stage(Matrices matrices, int firstRow, int rows, int columns, Value* target) const
    {
        matrices.first = matrices.at(0, firstRow, 0);
        stageByRows(matrices, rows, columns, target, m_state.plan.stride);
    }

    PAGEFIT_KERNEL static void finishStaging()
    {
        finishCopies();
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
        TileWork<TileTeam>{{{{*this, m_state.plan}}, m_state.page}}.run(job, member, members);
    }

    TeamState& m_state;
    const Crews& m_crews;
    int m_nextTile = threadIdx.x / warpThreads;
};

} // namespace pagefit
