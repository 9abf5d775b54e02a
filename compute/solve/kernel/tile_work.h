#pragma once

#include "compute/solve/kernel/fit_workspace.h"
#include "compute/solve/kernel/product.h"

namespace pagefit {

/// The work on a page that is worth sharing among several teams. The first seven are passes over the rows.
enum class Task : unsigned char {
    Gram,       ///< Aᴴ[A B] and the squares of B
    Outputs,    ///< the same for B alone
    Inputs,     ///< AᴴA alone
    Whitened,   ///< the same for A Vᴴ
    Underflow,  ///< seeks a column whose square is 0 although its values are not
    Residuals,  ///< Aᴴr and the squares of r
    Leverages,  ///< the same, and seeks a dominant row
    FoldGroups, ///< adds up the chunks of each group, for the pass in `argument`
    Fold,       ///< adds up the groups
    Update,     ///< takes finished rows of the factor off those from `argument` on
};

PAGEFIT_KERNEL bool hasTriangle(Task task)
{
    return task <= Task::Whitened && task != Task::Outputs;
}

struct Job {
    Task task;
    int argument = 0;
};

/// One team's share of a Job. Beside the Team of staged_page.h, with one page and doubles for its Real, it
/// needs
///   multiply(product)                        after which only synchronise() makes the sums known to all
///   sumSquares(matrix, stride, rows, columns, totals, first)   of each column, likewise
///   forEachStrip(rows, columns, body(i, strip))   where strip.load(row) gives some neighbouring values
///   stage(firstRow, rows, inputs, outputs)   copies B there by rows, and A unless its place is null
///   raise(target, value)                     a maximum that several members may take at once
///   block, whitened                          its own room for a block of rows of [A B], and of A Vᴴ
///   spare                                    room that the page's teams share, as they do the workspace
template <class Team>
struct TileWork : FitWorkspace<Team, 0> {
    using Base = FitWorkspace<Team, 0>;
    using Base::factor, Base::k, Base::n, Base::pages, Base::plan, Base::square, Base::team;
    using Value = typename Base::Value;

    /// Vᴴ, while a pass needs it.
    PAGEFIT_KERNEL Value& turned(int i, int j) const
    {
        return reinterpret_cast<Value*>(team.spare)[i * plan.factorStride + j];
    }
    PAGEFIT_KERNEL double& underflowKey() const { return this->perPage(0); }
    PAGEFIT_KERNEL double& countedRows() const { return this->perPage(Plan::pageSlots); }

    PAGEFIT_KERNEL void run(Job job, int member, int members) const
    {
        if (job.task == Task::Update) {
            update(job.argument, member, members);
        } else if (job.task >= Task::FoldGroups) {
            fold(static_cast<Task>(job.argument), job.task == Task::FoldGroups, member, members);
        } else {
            // Teams that outnumber the chunks each take a band of a chunk's Gram matrix.
            const int bands = hasTriangle(job.task) && members > plan.chunks ? members / plan.chunks : 1;
            PAGEFIT_ROLLED
            for (int item = member; item < plan.chunks * bands; item += members)
                pass(job.task, item / bands, bandStart(item % bands, bands),
                     bandStart(item % bands + 1, bands));
        }
    }

    /// What a pass adds up: columns of the workspace's [AᴴA AᴴB], k squares, and a count or a largest key.
    struct Totals {
        Value* matrix;
        double* squares;
        double* key;
    };

    PAGEFIT_KERNEL static bool countsRows(Task task) { return task <= Task::Outputs; }
    PAGEFIT_KERNEL static bool hasSquares(Task task) { return task < Task::Inputs || task > Task::Underflow; }
    PAGEFIT_KERNEL static bool hasKey(Task task)
    {
        return countsRows(task) || task == Task::Underflow || task == Task::Leverages;
    }
    PAGEFIT_KERNEL int firstColumn(Task task) const { return hasTriangle(task) ? 0 : n(); }
    PAGEFIT_KERNEL int endColumn(Task task) const { return hasSquares(task) ? n() + k() : n(); }

    PAGEFIT_KERNEL Totals totalsOfPage(Task task) const
    {
        return {&factor(0, 0), countsRows(task) ? &square(n()) : &this->residualSquare(0),
                countsRows(task)          ? &countedRows()
                : task == Task::Underflow ? &underflowKey()
                                          : &this->dominantKey()};
    }

    PAGEFIT_KERNEL Totals totalsOfChunk(int chunk) const
    {
        double* const start = team.spare + (chunk + 1) * plan.chunkSize();
        double* const squares = start + Team::parts * n() * plan.factorStride;
        return {reinterpret_cast<Value*>(start), squares, squares + k()};
    }

    PAGEFIT_KERNEL Totals totalsOf(Task task, int chunk) const
    {
        return plan.chunks == 1 ? totalsOfPage(task) : totalsOfChunk(chunk);
    }

    PAGEFIT_KERNEL int endOfChunk(int chunk) const
    {
        const int end = (chunk + 1) * plan.order.chunkRows;
        return end < plan.rows ? end : plan.rows;
    }

    PAGEFIT_KERNEL void startKey(Task task, int chunk) const
    {
        if (!hasKey(task))
            return;
        const int begin = chunk * plan.order.chunkRows;
        const double start = countsRows(task) && pages.altersRows()
                                 ? team.count(endOfChunk(chunk) - begin,
                                              [&](int row) { return !this->leavesOut(pages, begin + row); })
                                 : 0;
        team.forEach(1, [&](int) { *totalsOf(task, chunk).key = start; });
    }

private:
    /// Bands of a triangle's rows with about equal areas.
    PAGEFIT_KERNEL int bandStart(int band, int bands) const
    {
        if (band == 0 || band == bands)
            return band == 0 ? 0 : n();
        const float share = 1 - std::sqrt(static_cast<float>(bands - band) / static_cast<float>(bands));
        return static_cast<int>(share * static_cast<float>(n()) / 16) * 16;
    }

    PAGEFIT_KERNEL Value* stagedOutputs() const
    {
        return reinterpret_cast<Value*>(team.block) + (plan.inPlace ? 0 : n());
    }

    /// Stages what is missing of a block, and gives its A. Rows that are left out become zeros.
    PAGEFIT_KERNEL ProductSide stage(int firstRow, int rows) const
    {
        auto* const block = reinterpret_cast<Value*>(team.block);
        const bool withInputs = !plan.inPlace && team.stagedInputs != firstRow;
        if (withInputs || team.stagedOutputs != firstRow) {
            team.stage(firstRow, rows, withInputs ? block : nullptr, stagedOutputs());
            if (pages.altersRows())
                team.forEach(rows, [&](int row) {
                    const bool out = this->leavesOut(pages, firstRow + row);
                    if (!out && pages.weights == nullptr)
                        return;
                    const double root = out ? 0 : squareRoot(pages.weights[firstRow + row]);
                    Value* const values = block + row * plan.stride;
                    PAGEFIT_ROLLED
                    for (int j = withInputs ? 0 : n(); j < n() + k(); ++j)
                        values[j] = out ? this->zero() : scaled(values[j], root);
                });
        }
        team.stagedInputs = team.stagedOutputs = firstRow;
        if (!plan.inPlace)
            return ProductSide::byRows(block, plan.stride);
        return {pages.a.at(0, firstRow, 0), static_cast<int>(pages.a.rowStep),
                static_cast<int>(pages.a.columnStep), isSingle(pages.a.element)};
    }

    /// A Vᴴ. Each entry has terms only up to the diagonal.
    PAGEFIT_KERNEL ProductSide whiten(ProductSide inputs, int rows) const
    {
        constexpr int band = 48;
        auto* const whitened = reinterpret_cast<Value*>(team.whitened);
        PAGEFIT_ROLLED
        for (int first = 0; first < n(); first += band) {
            const int end = first + band < n() ? first + band : n();
            team.multiply({whitened + first, plan.factorStride, rows, end - first, end, inputs.turned(),
                           ProductSide::byRows(&turned(0, first), plan.factorStride), Chain::Set, false});
        }
        team.synchronise();
        return ProductSide::byRows(whitened, plan.factorStride);
    }

    PAGEFIT_KERNEL void findDominantRow(ProductSide inputs, int firstRow, int rows, double& key) const
    {
        const double harmless = this->harmlessRowSquare();
        if (!team.anyRow(rows, [&](int row) {
                double total = 0;
                PAGEFIT_UNROLL_SOME
                for (int j = 0; j < n(); ++j)
                    total = mulAdd(squared(inputs.read<Value>(row, j)), this->inverseSquare(j), total);
                return total > harmless;
            }))
            return;
        const ProductSide whitened = whiten(inputs, rows);
        team.forEach(rows, [&](int row) {
            double leverage = 0;
            PAGEFIT_UNROLL_SOME
            for (int j = 0; j < n(); ++j)
                leverage = plusDot(leverage, whitened.read<Value>(row, j), whitened.read<Value>(row, j));
            if (dominates(leverage))
                team.raise(key, dominanceKey(leverage, firstRow + row));
        });
    }

    /// The key counts back from the last column, so that its maximum tells the first.
    PAGEFIT_KERNEL void findUnderflow(ProductSide inputs, int rows, double& key) const
    {
        team.forEach(n() + k(), [&](int j) {
            if (square(j) != 0)
                return;
            const ProductSide column =
                j < n() ? inputs.from(0, j) : ProductSide::byRows(stagedOutputs() + j - n(), plan.stride);
            bool zeros = true;
            PAGEFIT_UNROLL_SOME
            for (int row = 0; row < rows; ++row)
                zeros = isZero(column.read<Value>(row, 0)) && zeros;
            if (!zeros)
                team.raise(key, n() + k() - j);
        });
    }

    /// One chunk's totals, for a band of their rows. Residuals go backwards, as in StagedRows.
    PAGEFIT_KERNEL void pass(Task task, int chunk, int top, int bottom) const
    {
        if (top == bottom)
            return;
        const Totals totals = totalsOf(task, chunk);
        const int size = plan.order.blockRows;
        const int begin = chunk * plan.order.chunkRows;
        const int end = endOfChunk(chunk);
        const int blocks = (end - begin + size - 1) / size;
        if (top == 0)
            startKey(task, chunk);
        PAGEFIT_ROLLED
        for (int block = 0; block < blocks; ++block) {
            const int firstRow = begin + (task >= Task::Residuals ? blocks - 1 - block : block) * size;
            const int rows = end - firstRow < size ? end - firstRow : size;
            ProductSide inputs = stage(firstRow, rows);
            if (task == Task::Whitened)
                inputs = whiten(inputs, rows);
            if (task == Task::Underflow)
                findUnderflow(inputs, rows, *totals.key);
            if (task == Task::Leverages)
                findDominantRow(inputs, firstRow, rows, *totals.key);
            if (task >= Task::Residuals) {
                team.multiply({stagedOutputs(), plan.stride, rows, k(), n(), inputs.turned(),
                               ProductSide::byRows(&this->solution(0, 0), k()), Chain::Subtract, false});
                team.synchronise();
                team.stagedOutputs = -1;
            }
            addBlock(task, totals, inputs, rows, top, bottom, block == 0);
        }
    }

    PAGEFIT_KERNEL void addBlock(Task task, Totals totals, ProductSide inputs, int rows, int top, int bottom,
                                 bool first) const
    {
        const auto add = [&](int from, int end, ProductSide right, int diagonal) {
            team.multiply({totals.matrix + top * plan.factorStride + from, plan.factorStride, bottom - top,
                           end - from, rows, inputs.from(0, top), right, first ? Chain::Set : Chain::Add,
                           true, diagonal});
        };
        // A staged B follows its A, and then one product takes both.
        const bool together = task == Task::Gram && !plan.inPlace;
        if (hasTriangle(task))
            add(top, together ? n() + k() : n(), inputs.from(0, top), 0);
        if (hasSquares(task) && !together)
            add(n(), n() + k(), ProductSide::byRows(stagedOutputs(), plan.stride), Product<Value>::whole);
        if (hasSquares(task) && top == 0)
            team.sumSquares(stagedOutputs(), plan.stride, rows, k(), totals.squares, first);
        team.synchronise();
    }

    /// The first chunk of each group takes in the others, in their order. The page then takes in the groups.
    PAGEFIT_KERNEL void fold(Task task, bool inGroups, int member, int members) const
    {
        const int groups = inGroups ? (plan.chunks - 1) / chunksPerGroup + 1 : 1;
        const int step = !inGroups && plan.chunks > chunksPerGroup ? chunksPerGroup : 1;
        const std::size_t size = plan.chunkSize();
        const auto sumOf = [&](int group, auto valueAt, auto plus) {
            const int first = group * chunksPerGroup;
            const int end =
                inGroups && first + chunksPerGroup < plan.chunks ? first + chunksPerGroup : plan.chunks;
            auto sum = valueAt(first * size);
            PAGEFIT_UNROLL_SOME
            for (int chunk = first + step; chunk < end; chunk += step)
                sum = plus(sum, valueAt(chunk * size));
            return sum;
        };
        const auto targetOf = [&](int group) {
            return inGroups ? totalsOfChunk(group * chunksPerGroup) : totalsOfPage(task);
        };
        const Totals source = totalsOfChunk(0);
        const int from = firstColumn(task);
        const int firstLine = groups * n() * member / members;
        team.forEachStrip(groups * n() * (member + 1) / members - firstLine, endColumn(task) - from,
                          [&](int line, auto strip) {
                              const int group = (firstLine + line) / n();
                              const int i = firstLine + line - group * n();
                              const int place = i * plan.factorStride + from;
                              if (from + strip.end() > i)
                                  strip.store(targetOf(group).matrix + place,
                                              sumOf(
                                                  group,
                                                  [&](std::size_t offset) {
                                                      return strip.load(source.matrix + offset / Team::parts +
                                                                        place);
                                                  },
                                                  [](auto a, auto b) { return a + b; }));
                          });
        const int firstGroup = groups * member / members;
        team.forEachCell(groups * (member + 1) / members - firstGroup, k() + 1, [&](int index, int output) {
            const bool isKey = output == k();
            if (isKey ? !hasKey(task) : !hasSquares(task))
                return;
            const Totals target = targetOf(firstGroup + index);
            *(isKey ? target.key : target.squares + output) = sumOf(
                firstGroup + index, [&](std::size_t offset) { return source.squares[offset + output]; },
                [&](double a, double b) { return isKey && !countsRows(task) ? atLeast(a, b) : a + b; });
        });
    }

    /// As many rows as the lowest bit of `row` take the terms of as many before them. So each row of the
    /// factor gets all terms from above its panel, in their order, and most of them in large products.
    PAGEFIT_KERNEL void update(int row, int member, int members) const
    {
        const int size = row & -row;
        const int rows = row + size < n() ? size : n() - row;
        const auto columnOf = [&](int share) {
            return share == members ? n() : n() * share / members / 8 * 8;
        };
        const int first = columnOf(member);
        const ProductSide finished = ProductSide::byRows(&factor(row - size, 0), plan.factorStride);
        team.multiply({&factor(row, first), plan.factorStride, rows, columnOf(member + 1) - first, size,
                       finished.from(0, row), finished.from(0, first), Chain::Subtract, true});
        team.synchronise();
    }
};

} // namespace pagefit
