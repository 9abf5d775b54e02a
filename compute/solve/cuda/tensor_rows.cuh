#pragma once

#include "compute/solve/cuda/tensor_product.cuh"
#include "compute/solve/kernel/staged_rows.h"

namespace pagefit {

/// StagedRows with its sums on tensor cores, for an order with one chain and a team that is a whole block.
template <class Team>
class TensorRows : public StagedRows<Team, 0> {
    using Base = StagedRows<Team, 0>;

public:
    using Base::Base, Base::column, Base::factor, Base::k, Base::n, Base::plan, Base::square, Base::team;
    using Value = typename Base::Value;

    PAGEFIT_KERNEL bool sumProducts(int from, int end, bool whitened)
    {
        bool mayDominate = false;
        this->forEachRowBlock(false, [&](int, int rows, bool first) {
            if (whitened)
                mayDominate = this->whitenInputs(rows) || mayDominate;
            int next = threadIdx.x / warpThreads;
            if (from == 0)
                next = Tile<2>::deal({&factor(0, 0), plan.factorStride, n(), n(), rows, columnsFrom(0),
                                      columnsFrom(0), first ? Chain::Set : Chain::Add, true, 0},
                                     next);
            if (end > n())
                addOutputs(rows, first, &square(n()), next);
            team.synchronise();
        });
        team.forEach(n() - from, [&](int j) { square(j) = factor(j, j).re; });
        return mayDominate;
    }

    PAGEFIT_KERNEL void sumResiduals(bool seeksDominantRow)
    {
        this->forEachRowBlock(true, [&](int firstRow, int rows, bool first) {
            if (seeksDominantRow)
                this->findDominantRow(firstRow, rows);
            Tile<1, TileKind::StagedByColumns>::deal(
                {column(n()), plan.stride, rows, k(), n(), columnsFrom(0).turned(),
                 ProductSide::byRows(&this->solution(0, 0), k()), Chain::Subtract, false},
                threadIdx.x / warpThreads);
            team.synchronise();
            this->m_stagedRow = -1;
            addOutputs(rows, first, &this->residualSquare(0), threadIdx.x / warpThreads);
            team.synchronise();
        });
    }

private:
    template <int Across, TileKind Kind = TileKind::Staged>
    using Tile = TensorTile<Value, double, double, 1, Across, 4, Kind>;

    PAGEFIT_KERNEL ProductSide columnsFrom(int j) const
    {
        return ProductSide::byRows(column(j), plan.stride).turned();
    }

    PAGEFIT_KERNEL void addOutputs(int rows, bool first, double* squares, int next) const
    {
        next = Tile<1>::deal({&this->gradient(0, 0), plan.gradientStride, n(), k(), rows, columnsFrom(0),
                              columnsFrom(n()), first ? Chain::Set : Chain::Add, true},
                             next);
        sumColumnSquares(column(n()), 1, plan.stride, rows, k(), squares, first, next);
    }
};

} // namespace pagefit
