#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

#include <algorithm>

namespace pagefit {

/// Memory would idle during the arithmetic, so each step of a RowTeam's sums asks for a little of what is
/// needed next: the next page or, where two pages do not fit in the cache, the next block of rows.
class RowPrefetcher {
public:
    /// Two places that advance with a sum.
    class Cursors {
    public:
        /// Call it as the sum takes in this many rows.
        template <int Rows>
        void fetchDuring()
        {
            for (int row = 0; row < Rows; row += lineBytes / valueBytes)
                for (Cursor* cursor : {&m_first, &m_second}) {
                    __builtin_prefetch(cursor->place, 0, secondLevel);
                    cursor->place += cursor->step;
                }
        }

    private:
        friend RowPrefetcher;

        struct Cursor {
            const char* place;
            std::ptrdiff_t step = 0;
        };

        Cursor m_first;
        Cursor m_second;
    };

    Cursors cursors;

    RowPrefetcher(const Plan& plan, const PageArrays& page, const PageArrays& following)
        : m_plan(plan), m_page(page), m_byBlocks(plan.rows > mostValues / (plan.columns + plan.outputs))
    {
        // AᴴA takes a sum over the rows, and each output one for the fit and one for the check.
        const int sums = 1 + 2 * plan.outputs;
        const PageArrays& next = following.pages > 0 ? following : page;
        cursors.m_first = {next.a.at(0, 0, 0),
                           std::min(stepOf(next.a), stepOf(next.a) * plan.columns / sums + 1)};
        cursors.m_second = {next.b.at(0, 0, 0), stepOf(next.b) * plan.outputs / sums + 1};
    }

    void startBlock(int nextRow)
    {
        m_nextRow = nextRow;
        m_nextColumn = 0;
    }

    void startSum()
    {
        if (!m_byBlocks)
            return;
        aimAtNextColumn(cursors.m_first);
        aimAtNextColumn(cursors.m_second);
    }

private:
    static constexpr int mostValues = 49152; // 768 KiB
    static constexpr int valueBytes = 16;
    static constexpr int lineBytes = 64;
    static constexpr int secondLevel = 2;

    /// The bytes of as many rows as fill a line once they are widened.
    static int stepOf(const Matrices& matrices) { return lineBytes / valueBytes * bytesOf(matrices.element); }

    void aimAtNextColumn(Cursors::Cursor& cursor)
    {
        const int j = m_nextColumn++;
        const int n = m_plan.columns;
        if (j >= n + m_plan.outputs) {
            cursor.step = 0;
            return;
        }
        const Matrices& side = j < n ? m_page.a : m_page.b;
        const int column = j < n ? j : j - n;
        // Where rows lie in one piece, each column stands for as large a share of the block.
        const char* place =
            side.rowStep > side.columnStep
                ? side.at(0, m_nextRow, 0) + column * m_plan.order.blockRows * bytesOf(side.element)
                : side.at(0, m_nextRow, column);
        cursor = {place, stepOf(side)};
    }

    const Plan& m_plan;
    const PageArrays& m_page;
    bool m_byBlocks;
    int m_nextRow = 0;
    int m_nextColumn = 0;
};

} // namespace pagefit
