#pragma once

#include "compute/solve/cuda/register_product.cuh"
#include "compute/solve/cuda/tensor_product.cuh"
#include "compute/solve/kernel/staged_rows.h"

namespace pagefit {

/// StagedRows with its sums as matrix products, for an order with one chain. The team's factor must have
/// zeros above the diagonal. For tensor cores, the team must be a whole block.
template <class Team, bool OnTensors>
class ProductRows : public StagedRows<Team, 0> {
    using Base = StagedRows<Team, 0>;

public:
    using Base::Base, Base::column, Base::factor, Base::gradient, Base::k, Base::n, Base::plan, Base::square,
        Base::team;
    using Value = typename Base::Value;

    PAGEFIT_KERNEL bool sumProducts(int from, int end, bool whitened)
    {
        bool mayDominate = false;
        this->forEachRowBlock(false, [&](int, int rows, bool first) {
            if (whitened)
                mayDominate = this->whitenInputs(rows) || mayDominate;
            int next = firstTile();
            const Product<Value> triangle{&factor(0, 0), plan.factorStride,
                                          n(),           n(),
                                          rows,          inputs(),
                                          inputs(),      first ? Chain::Set : Chain::Add,
                                          true,          0};
            if (from == 0) {
                if constexpr (OnTensors)
                    next = Tile<2>::deal(triangle, next);
                else
                    multiplyInRegisters<3, 3>(triangle, team.member(), team.size(), fromZero(),
                                              into(triangle));
            }
            if (end > n())
                addOutputs(column(n()), plan.stride, rows, first, &square(n()), next);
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
            // A square page always needs a correction, and so B again. Its r has room in reduced().
            const bool keepsOutputs = plan.rows == n();
            Value* const residuals = keepsOutputs ? &this->reduced(0, 0) : column(n());
            const int stride = keepsOutputs ? n() : plan.stride;
            this->m_outputsAreSpent = !keepsOutputs;
            const Product<Value> product{residuals,
                                         stride,
                                         rows,
                                         k(),
                                         n(),
                                         inputs().turned(),
                                         ProductSide::byRows(&this->solution(0, 0), k()),
                                         Chain::Subtract,
                                         false};
            const auto measured = [&](int row, int output) { return column(n() + output)[row]; };
            const auto keep = [&](int row, int output, Value value) {
                residuals[output * stride + row] = value;
            };
            if constexpr (OnTensors) {
                if (keepsOutputs)
                    team.forEachCell(k(), rows,
                                     [&](int output, int row) { keep(row, output, measured(row, output)); });
                Tile<1, TileKind::StagedByColumns>::deal(product, firstTile());
            } else {
                multiplyByThreads(product, measured, keep);
            }
            team.synchronise();
            addOutputs(residuals, stride, rows, first, &this->residualSquare(0), firstTile());
            team.synchronise();
        });
    }

    PAGEFIT_KERNEL void reduce(int /*order*/) const
    {
        multiply({&this->reduced(0, 0), k(), n(), k(), n(), inverseFactor().turned(),
                  ProductSide::byRows(&gradient(0, 0), k()), Chain::Set, false});
        team.synchronise();
    }

    template <class Take>
    PAGEFIT_KERNEL void solve(Take take) const
    {
        const Product<Value> product{&gradient(0, 0),
                                     k(),
                                     n(),
                                     k(),
                                     n(),
                                     inverseFactor(),
                                     ProductSide::byRows(&this->reduced(0, 0), k()),
                                     Chain::Set,
                                     true};
        if constexpr (OnTensors) {
            multiply(product);
            team.synchronise();
            team.forEachCell(n(), k(), [&](int j, int output) { take(j, output, gradient(j, output)); });
        } else {
            multiplyByThreads(product, fromZero(), take);
            team.synchronise();
        }
    }

private:
    template <int Across, TileKind Kind = TileKind::Staged>
    using Tile = TensorTile<Value, double, double, 1, Across, 4, Kind>;

    PAGEFIT_KERNEL static int firstTile() { return threadIdx.x / warpThreads; }

    PAGEFIT_KERNEL ProductSide inputs() const { return ProductSide::byRows(column(0), plan.stride).turned(); }
    PAGEFIT_KERNEL ProductSide inverseFactor() const
    {
        return ProductSide::byRows(&factor(0, 0), plan.factorStride);
    }

    PAGEFIT_KERNEL static auto fromZero()
    {
        return [](int, int) { return Value{}; };
    }
    PAGEFIT_KERNEL static auto into(const Product<Value>& product)
    {
        return [&product](int i, int j, Value sum) {
            Base::gather(product.sums[i * product.stride + j], sum, product.chain == Chain::Set);
        };
    }

    /// A product with a column for each output.
    template <class Start, class Finish>
    PAGEFIT_KERNEL void multiplyByThreads(const Product<Value>& product, Start start, Finish finish) const
    {
        if (product.columns == 1)
            multiplyInRegisters<2, 1>(product, team.member(), team.size(), start, finish);
        else if (product.columns == 2)
            multiplyInRegisters<2, 2>(product, team.member(), team.size(), start, finish);
        else
            multiplyInRegisters<3, 2>(product, team.member(), team.size(), start, finish);
    }

    /// One that sets its sums or adds to them. Takes and gives the warp's next tile, as TensorTile::deal()
    /// does.
    PAGEFIT_KERNEL int multiply(const Product<Value>& product, int next = firstTile()) const
    {
        if constexpr (OnTensors)
            next = Tile<1>::deal(product, next);
        else
            multiplyByThreads(product, fromZero(), into(product));
        return next;
    }

    PAGEFIT_KERNEL void addOutputs(const Value* outputs, int stride, int rows, bool first, double* squares,
                                   int next) const
    {
        next =
            multiply({&gradient(0, 0), k(), n(), k(), rows, inputs(),
                      ProductSide::byRows(outputs, stride).turned(), first ? Chain::Set : Chain::Add, true},
                     next);
        // The warp that is next in turn for a tile is the first to be idle.
        sumColumnSquares(outputs, 1, stride, rows, k(), squares, first,
                         OnTensors ? next * warpThreads + threadIdx.x % warpThreads : team.member(),
                         team.size());
    }
};

} // namespace pagefit
