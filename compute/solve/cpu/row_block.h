#pragma once

#include "compute/solve/cpu/row_vectors.h"
#include "compute/solve/cpu/serial_team.h"
#include "compute/solve/cpu/widen.h"
#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// The block of rows that a RowTeam has in hand. It is read where it lies, and copied to the workspace only
/// to be changed. N is n, or 0 for any n.
template <class Tag, int N>
class RowBlock {
public:
    static constexpr int lanes = static_cast<int>(simd::MaxLanes(Tag()));

    RowBlock(const Plan& plan, double* workspace)
        : m_plan(plan), m_workspace(workspace), m_split(workspace + splitStart(plan))
    {
    }

    void aim(const PageArrays& page, int firstRow, int rows, bool withInputs)
    {
        if (withInputs)
            m_inputs = inReach(page.a, firstRow, rows, 0, n(), page.altersRows());
        m_outputs = inReach(page.b, firstRow, rows, n(), m_plan.outputs, page.altersRows());
    }

    /// Call it before input(), once A has its final values.
    void splitInputs(int rows)
    {
        if constexpr (splitsInputs) {
            auto* target = reinterpret_cast<Value*>(m_split);
            int row = 0;
            for (; row + lanes <= rows; row += lanes)
                for (int j = 0; j < n(); ++j)
                    *target++ = m_inputs.column(j)[RowVector<Tag>{row}];
            for (int j = 0; j < n(); ++j)
                *target++ = m_inputs.column(j)[PartialRowVector<Tag>{row, rows - 1}];
        }
    }

    [[nodiscard]] ColumnInPlace column(int j) const
    {
        return j < n() ? m_inputs.column(j) : m_outputs.column(j - n());
    }

    [[nodiscard]] auto input(int j) const
    {
        if constexpr (splitsInputs)
            return SplitColumn<Tag>{m_inputs.column(j), m_split + 2 * lanes * j, n()};
        else
            return m_inputs.column(j);
    }

    /// Replaces each value of B by step(value, row, output, j), for each column j of A in turn.
    template <class Step>
    void updateOutputs(int rows, Step step)
    {
        const auto vector = [](int index) { return RowVector<Tag>{index * lanes}; };
        const PartialRowVector<Tag> last{rows / lanes * lanes, rows - 1};
        for (int output = 0; output < m_plan.outputs; ++output) {
            const ColumnInPlace source = m_outputs.column(output);
            double* const target = copyOfColumn(n() + output);
            SerialTeam<VectorReal<Tag>>::forEachSeries(
                rows / lanes, [](int) { return 0; }, n(), [&](int index) { return source[vector(index)]; },
                [&](Value value, int index, int j) { return step(value, vector(index), output, j); },
                [&](int index, Value value) { storeRows(value, target + 2 * lanes * index); });
            if (last.first == rows)
                continue;
            Value value = source[last];
            for (int j = 0; j < n(); ++j)
                value = step(value, last, output, j);
            storeLast(value, last, target);
        }
        m_outputs = {copyOfColumn(n()), m_plan.stride};
    }

    /// Replaces each value of A by entry(row, j), which may read the columns up to j.
    template <class Entry>
    void updateInputs(int rows, Entry entry)
    {
        int row = 0;
        for (; row + lanes <= rows; row += lanes)
            for (int j = n() - 1; j >= 0; --j)
                storeRows(entry(RowVector<Tag>{row}, j), copyOfColumn(j) + 2 * row);
        const PartialRowVector<Tag> last{row, rows - 1};
        for (int j = n() - 1; j >= 0 && row < rows; --j)
            storeLast(entry(last, j), last, copyOfColumn(j));
        m_inputs = {copyOfColumn(0), m_plan.stride};
        splitInputs(rows);
    }

    /// In real numbers. The workspace must be aligned for vectors.
    static std::size_t workspaceSize(const Plan& plan)
    {
        return splitStart(plan) + 2 * static_cast<std::size_t>(plan.order.blockRows + lanes) * plan.columns;
    }

private:
    using Value = Pair<VectorReal<Tag>>;

    /// Every output's sums read all of A. With several columns it pays to put them into lanes only once.
    static constexpr bool splitsInputs = N == 0 || N > 3;

    static int splitStart(const Plan& plan) { return (plan.size / (2 * lanes) + 1) * 2 * lanes; }

    [[nodiscard]] int n() const { return N > 0 ? N : m_plan.columns; }
    [[nodiscard]] double* copyOfColumn(int j) const { return m_workspace + 2 * j * m_plan.stride; }

    static void storeLast(Value value, PartialRowVector<Tag> rows, double* column)
    {
        std::array<double, 2 * lanes> parts{};
        storeRows(value, parts.data());
        std::copy_n(parts.data(), 2 * (rows.last + 1 - rows.first), column + 2 * rows.first);
    }

    /// Vectors need the rows of a column side by side, as complex doubles.
    ColumnsInPlace inReach(const Matrices& matrix, int firstRow, int rows, int firstColumn, int columns,
                           bool toChange)
    {
        constexpr std::ptrdiff_t bytes = sizeof(Complex);
        if (matrix.element == Element::Complex128 && matrix.rowStep == bytes && !toChange)
            return {reinterpret_cast<const double*>(matrix.at(0, firstRow, 0)), matrix.columnStep / bytes};
        widenRows(matrix, firstRow, rows, columns, reinterpret_cast<Pair<double>*>(copyOfColumn(firstColumn)),
                  1, m_plan.stride, 0);
        return {copyOfColumn(firstColumn), m_plan.stride};
    }

    const Plan& m_plan;
    double* m_workspace;
    double* m_split;
    ColumnsInPlace m_inputs;
    ColumnsInPlace m_outputs;
};

} // namespace pagefit
