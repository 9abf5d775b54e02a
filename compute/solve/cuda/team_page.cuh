#pragma once

#include "compute/solve/cuda/stager.cuh"
#include "compute/solve/kernel/real_values.h"

namespace pagefit {

/// The part of a Team (kernel/staged_page.h) on the GPU that reaches its page's inputs and results. A spare
/// team repeats the last page, and writes nothing.
template <bool InSharedMemory, int Parts>
class TeamPage {
public:
    using Real = double;
    using Mask = bool;
    static constexpr int parts = Parts;
    static constexpr bool readsInPlace = false;

    double* const workspace;

    PAGEFIT_KERNEL TeamPage(const BlockOfPages& block, int team)
        : workspace(block.workspaces + team * block.plan.size), m_block(block),
          m_page(block.firstPage() + team)
    {
    }

    PAGEFIT_KERNEL void stage(int firstRow, int rows, int /*nextRow*/, bool withInputs)
    {
        m_stager.stage(m_block, firstRow, rows, withInputs);
    }

    template <class T>
    PAGEFIT_KERNEL double read(const T* array, int perPage, int index) const
    {
        return array[placeOf(min(m_page, m_block.pages() - 1), perPage, index)];
    }

    PAGEFIT_KERNEL static double lookUp(const double* table, double index)
    {
        return table[static_cast<int>(index)];
    }

    template <class T>
    PAGEFIT_KERNEL void write(T* array, int perPage, int index, double value) const
    {
        if (m_page < m_block.pages())
            array[placeOf(m_page, perPage, index)] = static_cast<T>(value);
    }

    PAGEFIT_KERNEL void write(double* array, int perPage, int index, Pair<double> value) const
    {
        if (m_page < m_block.pages())
            reinterpret_cast<Pair<double>*>(array)[placeOf(m_page, perPage, index)] = value;
    }

protected:
    PAGEFIT_KERNEL const SumOrder& order() const { return m_block.plan.order; }

private:
    PAGEFIT_KERNEL static std::ptrdiff_t placeOf(int page, int perPage, int index)
    {
        return std::ptrdiff_t{page} * perPage + index;
    }

    BlockOfPages m_block;
    int m_page;
    Stager<InSharedMemory, RealOrPair<Parts, double>> m_stager;
};

} // namespace pagefit
