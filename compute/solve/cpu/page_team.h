#pragma once

#include "compute/solve/cpu/serial_team.h"
#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// The Team of the outlier search for one page, without vectors. Spare lanes would each hold a copy of it.
class PageTeam : public SerialTeam<double> {
public:
    using Real = double;
    using Mask = bool;
    static constexpr bool readsInPlace = false;

    double* const workspace;

    PageTeam(const Plan& plan, const PageArrays& pages, std::size_t page, double* memory)
        : workspace(memory), m_plan(plan), m_pages(pages), m_page(page)
    {
    }

    template <class Body>
    void forEachGroup(int count, Body body)
    {
        forEach(count, [&](int item) { body(item, *this); });
    }

    static bool any(bool mask) { return mask; }

    template <int Count, class Add>
    [[nodiscard]] RowSums<double, Count> sum(int rows, Add add) const
    {
        std::array<RowSums<double, Count>, 32> partial{};
        const int chains = m_plan.order.chains;
        for (int first = 0; first < rows; first += chains)
            for (int chain = 0; chain < std::min(chains, rows - first); ++chain)
                add(first + chain, partial[chain]);
        addUpByHalves(partial.data(), chains);
        return partial[0];
    }

    template <class Test>
    static double count(int rows, Test test)
    {
        int total = 0;
        forEach(rows, [&](int row) { total += test(row) ? 1 : 0; });
        return total;
    }

    void stage(int firstRow, int rows, int /*nextRow*/, bool /*withInputs*/) const
    {
        const int inputs = m_plan.columns;
        forEachCell(inputs + m_plan.outputs, rows, [&](int column, int row) {
            const Complex value = column < inputs ? m_pages.a(m_page, firstRow + row, column)
                                                  : m_pages.b(m_page, firstRow + row, column - inputs);
            reinterpret_cast<Pair<double>*>(workspace)[column * m_plan.stride + row] = {value.real(),
                                                                                        value.imag()};
        });
    }

    template <class T>
    [[nodiscard]] double read(const T* array, int perPage, int index) const
    {
        return array[m_page * perPage + index];
    }

    static double lookUp(const double* table, double index) { return table[static_cast<std::size_t>(index)]; }

    template <class T>
    void write(T* array, int perPage, int index, double value) const
    {
        array[m_page * perPage + index] = static_cast<T>(value);
    }

private:
    const Plan& m_plan;
    const PageArrays& m_pages;
    std::size_t m_page;
};

} // namespace pagefit
