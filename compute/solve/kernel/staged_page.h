#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/bounds.h"
#include "compute/solve/kernel/plan.h"
#include "compute/solve/kernel/real_values.h"

// A GPU compiler would unroll each short loop some twenty times, and the kernels would then wait for their
// instructions more than for their data.
#ifdef __CUDACC__
#define PAGEFIT_ROLLED _Pragma("unroll 1")
#define PAGEFIT_SERIES _Pragma("unroll (N > 0 ? N : Team::termsAtOnce)")
#define PAGEFIT_UNROLL_ON_GPU _Pragma("unroll")
#else
#define PAGEFIT_ROLLED
#define PAGEFIT_SERIES
#define PAGEFIT_UNROLL_ON_GPU
#endif

namespace pagefit {

struct Unweighted {
    template <class Value, class Row>
    PAGEFIT_KERNEL Value operator()(Value value, Row /*row*/) const
    {
        return value;
    }
};

/// Rows of one page's [A B], copied to the start of its workspace. N is n, or 0 for any n.
///
/// A Team works on a page: GPU threads (cuda/warp_team.cuh or thread_team.cuh), one lane of a CPU vector
/// (cpu/lane_team.h) or all lanes (cpu/row_team.h). Several pages advance in step, so only Team::any() may
/// steer control flow, and no call below may stand to the right of && or ||: a GPU would wait for ever for
/// the threads that skipped it. It offers
///   forEach(count, body(item))              items shared among its members
///   forEachCell(rows, columns, body(i, j))  the same for a matrix
///   forEachSeries(count, first(i), end, start(i), step(sum, i, l), finish(i, sum))
///                                           the same, for items that are each a sum over l from first(i) to
///                                           end
///   forEachGroup(count, body(item, group))  the same, for items that need group.sum(), largest() or count()
///                                           over rows; only where group.leads may the body write
///   count(rows, test(row)), anyRow(rows, test(row)), any(mask)   with the answer known to every member
///   sumTogether(rows, add), largestOfMembers(value)   the same, in the teams of SmallFit and SquareFit
///   stage(firstRow, rows, nextRow, withInputs), read(), write()  for the arrays
/// and what one such call wrote to the workspace, the next may read. In sum() and anyRow(), `row` may stand
/// for several rows, and then column(j)[row] is a vector.
template <class Team, int N>
struct StagedPage {
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    static constexpr int parts = Team::parts;
    using Value = RealOrPair<parts, Real>;
    static constexpr int triangleSums = placeInTriangle<parts>(0, N);

    Team& team;
    const Plan& plan;

    PAGEFIT_KERNEL int n() const { return N > 0 ? N : plan.columns; }
    PAGEFIT_KERNEL int k() const { return plan.outputs; }

    PAGEFIT_KERNEL Value* values() const { return reinterpret_cast<Value*>(team.workspace); }
    PAGEFIT_KERNEL Value* copyOfColumn(int j) const { return values() + j * plan.stride; }

    /// The staged rows of a column of [A B].
    PAGEFIT_KERNEL auto column(int j) const
    {
        if constexpr (Team::readsInPlace)
            return team.block.column(j);
        else
            return copyOfColumn(j);
    }

    /// The same for a column of A, which a team may hold in a form that is quicker to read.
    PAGEFIT_KERNEL auto input(int j) const
    {
        if constexpr (Team::readsInPlace)
            return team.block.input(j);
        else
            return copyOfColumn(j);
    }

    PAGEFIT_KERNEL static Value fromReal(Real number)
    {
        if constexpr (Team::parts == 1)
            return {number};
        else
            return {number, Real(0)};
    }
    PAGEFIT_KERNEL static Value zero() { return fromReal(Real(0)); }

    PAGEFIT_KERNEL Mask leavesOut(const PageArrays& pages, int row) const
    {
        Real flags(pages.excluded != nullptr ? pages.excluded[row] : 0);
        if (pages.rejected != nullptr)
            flags = flags + team.read(pages.rejected, plan.rows, row);
        if (pages.weights != nullptr)
            return team.read(pages.weights, pages.weightStep, row) == Real(0) || flags > Real(0);
        return flags > Real(0);
    }

    /// Rows that are left out become zeros: multiplying would keep their NaN. `nextRow` starts the
    /// block that is needed next, if one is. Without `withInputs`, A stays as it is.
    PAGEFIT_KERNEL void stageRows(const PageArrays& pages, int firstRow, int rows, int nextRow = -1,
                                  bool withInputs = true) const
    {
        team.stage(firstRow, rows, nextRow, withInputs);
        if (pages.altersRows())
            team.forEach(rows, [&](int row) {
                const Mask out = leavesOut(pages, firstRow + row);
                Real root(1);
                if (pages.weights != nullptr)
                    root = squareRoot(team.read(pages.weights, pages.weightStep, firstRow + row));
                PAGEFIT_ROLLED
                for (int j = withInputs ? 0 : n(); j < n() + k(); ++j)
                    copyOfColumn(j)[row] = choose(out, zero(), scaled(copyOfColumn(j)[row], root));
            });
        if constexpr (Team::readsInPlace)
            team.block.splitInputs(rows);
    }

    PAGEFIT_KERNEL Real rowsUsed(const PageArrays& pages) const
    {
        if (!pages.altersRows())
            return Real(plan.rows);
        return team.count(plan.rows, [&](int row) { return !leavesOut(pages, row); });
    }

    /// `entry` counts the n k values of a page's X.
    PAGEFIT_KERNEL void writeSolution(const FitArrays& results, int entry, Value value) const
    {
        if (results.xParts == 1)
            team.write(results.x, n() * k(), entry, value.re);
        else if constexpr (parts == 1)
            team.write(results.x, n() * k(), entry, Pair<Real>{value.re, Real(0)});
        else
            team.write(results.x, n() * k(), entry, value);
    }

    /// A floor for a column's squared norm that is 0 only if all its values are. Values whose squares
    /// underflow then fall out of the safe range, and do not pass for a dead output.
    template <class Group, class Column>
    PAGEFIT_KERNEL static Real underflowedShare(Group& group, int rows, Column staged)
    {
        return group.count(rows, [&](int row) { return !isZero(staged[row]); }) * Real(belowSafeRange);
    }

    /// Adds a row to the `triangleSums` of a Gram matrix, from entry(j) and its weighted form.
    template <class Sums, class Entry, class Weigh>
    PAGEFIT_KERNEL static void addToTriangle(Sums& sums, Entry entry, Weigh weigh)
    {
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j) {
            const auto weighted = weigh(entry(j));
            PAGEFIT_UNROLL
            for (int i = 0; i < j; ++i)
                sums.addConjProduct(placeInTriangle<parts>(i, j), entry(i), weighted);
            auto& diagonal = sums[placeInTriangle<parts>(j, j)];
            diagonal = plusDot(diagonal, entry(j), weighted);
        }
    }
};

} // namespace pagefit
