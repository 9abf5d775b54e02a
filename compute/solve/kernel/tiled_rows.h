#pragma once

#include "compute/solve/kernel/tile_work.h"

namespace pagefit {

/// The factor is made so many rows at a time.
inline constexpr int panelRows = 8;

/// The passes and the algebra of PageFit as matrix products, for pages with many columns or very many rows.
/// A page has a *crew* of one or more teams. Its first runs this, and calls in the others with
/// team.share(job, mostTeams). That team also has a `corner` of quick memory, for panelRows + 1 rows of a
/// panel. Its forEachPivot(rows, start(j), body(j, started, i, l)) visits j <= i <= l < rows, one j after
/// another. StagedRows tells what the calls do.
template <class Team>
class TiledRows : public TileWork<Team> {
    using Base = TileWork<Team>;

public:
    using Base::factor, Base::gradient, Base::k, Base::n, Base::plan, Base::square, Base::team;
    using Value = typename Base::Value;

    PAGEFIT_KERNEL TiledRows(Team& members, const Plan& layout, const PageArrays& inputs)
        : Base{{{{members, layout}}, inputs}}
    {
    }

    PAGEFIT_KERNEL bool sumProducts(int from, int end, bool whitened) const
    {
        if (whitened)
            turnFactor();
        makePass(whitened    ? Task::Whitened
                 : from > 0  ? Task::Outputs
                 : end > n() ? Task::Gram
                             : Task::Inputs);
        team.forEach(n() - from, [&](int j) { square(j) = factor(j, j).re; });
        return true;
    }

    /// One such column is enough to leave the page undecided.
    PAGEFIT_KERNEL void floorSquares(int /*from*/) const
    {
        makePass(Task::Underflow);
        team.forEach(1, [&](int) {
            if (const int key = static_cast<int>(this->underflowKey()); key > 0)
                square(n() + k() - key) = belowSafeRange;
        });
    }

    PAGEFIT_KERNEL void sumResiduals(bool seeksDominantRow) const
    {
        if (seeksDominantRow)
            turnFactor();
        makePass(seeksDominantRow ? Task::Leverages : Task::Residuals);
    }

    PAGEFIT_KERNEL double rowsUsed(const PageArrays& inputs) const
    {
        return inputs.altersRows() ? this->countedRows() : plan.rows;
    }

    /// Leaves zeros above the diagonal.
    PAGEFIT_KERNEL void factorise(int /*order*/, bool refining) const
    {
        PAGEFIT_ROLLED
        for (int row = 0; row < n(); row += panelRows) {
            // Less work than this is done before other teams could join in.
            constexpr int termsPerTeam = 1 << 15;
            if (const int size = row & -row; row > 0)
                team.share({Task::Update, row},
                           atMostOf(size * size / 64 * n() / (termsPerTeam / 64), n() / 16));
            const int rows = atMostOf(panelRows, n() - row);
            factoriseCorner(row, rows, refining);
            finishPanel(row, rows);
        }
        team.sumSquares(&factor(0, 0), plan.factorStride, n(), n(), &this->variance(0), true);
        team.synchronise();
    }

    PAGEFIT_KERNEL void reduce(int /*order*/) const
    {
        team.multiply({&this->reduced(0, 0), k(), n(), k(), n(), inverseFactor().turned(),
                       ProductSide::byRows(&gradient(0, 0), plan.gradientStride), Chain::Set, false});
        team.synchronise();
    }

    template <class Take>
    PAGEFIT_KERNEL void solve(Take take) const
    {
        team.multiply({&gradient(0, 0), plan.gradientStride, n(), k(), n(), inverseFactor(),
                       ProductSide::byRows(&this->reduced(0, 0), k()), Chain::Set, true});
        team.synchronise();
        team.forEachCell(n(), k(), [&](int j, int output) { take(j, output, gradient(j, output)); });
    }

private:
    PAGEFIT_KERNEL static int atMostOf(int value, int most) { return value < most ? value : most; }
    PAGEFIT_KERNEL ProductSide inverseFactor() const
    {
        return ProductSide::byRows(&factor(0, 0), plan.factorStride);
    }
    PAGEFIT_KERNEL Value& corner(int i, int j) const { return team.corner[i * panelRows + j]; }
    PAGEFIT_KERNEL double& inversePivot(int j) const { return corner(panelRows, j).re; }

    PAGEFIT_KERNEL void makePass(Task task) const
    {
        const int pass = static_cast<int>(task);
        const int entries = n() * (hasTriangle(task) ? n() + k() : k());
        constexpr int entriesPerTeam = 32;
        team.share({task}, hasTriangle(task) ? plan.mostTeams() : plan.chunks);
        PAGEFIT_ROLLED
        for (int groups = (plan.chunks - 1) / chunksPerGroup + 1; plan.chunks > 1; groups = 1) {
            team.share({groups > 1 ? Task::FoldGroups : Task::Fold, pass},
                       groups * (entries / entriesPerTeam + 1));
            if (groups == 1)
                break;
        }
    }

    PAGEFIT_KERNEL void turnFactor() const
    {
        team.forEachCell(n(), n(), [&](int i, int j) { this->turned(j, i) = conjugated(factor(i, j)); });
    }

    /// Moves the panel's square on the diagonal to the corner, and leaves the transpose of its R below the
    /// corner's diagonal. R has then served in the panel's columns, which start afresh as those of V.
    PAGEFIT_KERNEL void factoriseCorner(int row, int rows, bool refining) const
    {
        team.forEachStrip(rows, rows, [&](int i, auto strip) {
            strip.store(&corner(i, 0), strip.load(&factor(row + i, row)));
        });
        team.forEachStrip(n(), rows, [&](int i, auto strip) { strip.store(&factor(i, row), strip.zeros()); });
        team.forEachCell(refining ? n() - row : 1, rows, [&](int i, int j) {
            if (refining)
                factor(row + i, row + j) = conjugated(this->turned(row + j, row + i));
            else
                factor(row + j, row + j) = this->fromReal(1);
        });
        team.forEachPivot(
            rows, [&](int j) { return 1 / squareRoot(corner(j, j).re); },
            [&](int j, double inverse, int i, int l) {
                const Value value = scaled(corner(j, l), inverse);
                if (i > j)
                    corner(i, l) = minusConjProduct(corner(i, l), scaled(corner(j, i), inverse), value);
                else if (l > j)
                    corner(l, j) = value;
                else
                    inversePivot(j) = inverse;
            });
    }

    /// Takes each of the panel's rows off the later ones, and divides by the pivots.
    PAGEFIT_KERNEL void finishPanel(int row, int rows) const
    {
        team.forEachStrip(1, n(), [&](int, auto strip) {
            decltype(strip.zeros()) values[panelRows];
            PAGEFIT_UNROLL
            for (int j = 0; j < panelRows; ++j)
                values[j] = strip.load(&factor(row + (j < rows ? j : 0), 0));
            PAGEFIT_UNROLL
            for (int j = 0; j < panelRows; ++j)
                if (j < rows) {
                    PAGEFIT_UNROLL
                    for (int l = 0; l < j; ++l)
                        values[j] = minusConjProduct(values[j], corner(j, l), values[l]);
                    values[j] = scaled(values[j], inversePivot(j));
                    strip.store(&factor(row + j, 0), values[j]);
                }
        });
    }
};

} // namespace pagefit
