#pragma once

#include "compute/solve/kernel/real_values.h"

namespace pagefit {

/// A column of N values. Every loop over one is unrolled, so that it can stay in registers.
template <class Value, int N>
struct SmallVector {
    Value values[N];

    PAGEFIT_KERNEL Value& operator[](int index) { return values[index]; }
    PAGEFIT_KERNEL const Value& operator[](int index) const { return values[index]; }
};

/// What PageAlgebra::factorise() leaves in a workspace, held in registers: V = R⁻ᴴ, where RᴴR = AᴴA.
template <int Parts, class Real, int N>
class SmallFactor {
public:
    using Value = RealOrPair<Parts, Real>;
    using Vector = SmallVector<Value, N>;
    using Gram = RowSums<Real, placeInTriangle<Parts>(0, N)>;

    Real square[N];        ///< of each column's norm
    Real inverseSquare[N]; ///< 1 / square
    Real variance[N];      ///< the diagonal of (AᴴA)⁻¹
    Real inverseTrace;     ///< of (SᴴS)⁻¹; NaN where the factorisation broke down
    Real coupling;         ///< the sum of |(SᴴS)(i, j)|² off the diagonal

    PAGEFIT_KERNEL explicit SmallFactor(const Gram& gram) : coupling(0)
    {
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j) {
            square[j] = gram.values[placeInTriangle<Parts>(j, j)];
            inverseSquare[j] = Real(1) / square[j];
            addColumn(j, gram);
        }
        measure();
    }

    /// Where `hard`, takes V = V₂ V, with V₂ the factor of A Vᴴ. `trueSquare` replaces a shifted diagonal.
    template <class Mask>
    PAGEFIT_KERNEL void refine(const SmallFactor& second, Mask hard, const Real (&trueSquare)[N])
    {
        PAGEFIT_UNROLL
        for (int l = N - 1; l >= 0; --l) {
            PAGEFIT_UNROLL
            for (int j = 0; j < l; ++j) {
                Value sum =
                    scaled(second.m_lower[l][j], m_diagonal[j]) + scaled(m_lower[l][j], second.m_diagonal[l]);
                PAGEFIT_UNROLL
                for (int i = j + 1; i < l; ++i)
                    sum = plusProduct(sum, second.m_lower[l][i], m_lower[i][j]);
                m_lower[l][j] = choose(hard, sum, m_lower[l][j]);
            }
            m_diagonal[l] = choose(hard, second.m_diagonal[l] * m_diagonal[l], m_diagonal[l]);
            square[l] = trueSquare[l];
        }
        measure();
    }

    /// V g
    PAGEFIT_KERNEL Vector reduced(const Vector& g) const
    {
        Vector result;
        PAGEFIT_UNROLL
        for (int l = 0; l < N; ++l)
            result[l] = reducedEntry(l, g);
        return result;
    }

    /// An entry of Vᴴ z, which for z = V g is (AᴴA)⁻¹ g.
    PAGEFIT_KERNEL Value solved(int j, const Vector& z) const
    {
        Value sum = scaled(z[j], m_diagonal[j]);
        PAGEFIT_UNROLL
        for (int l = j + 1; l < N; ++l)
            sum = plusConjProduct(sum, m_lower[l][j], z[l]);
        return sum;
    }

    /// Entry l of a row of A Vᴴ, whose columns are orthonormal.
    PAGEFIT_KERNEL Value whitened(int l, const Vector& row) const
    {
        Value sum = scaled(row[l], m_diagonal[l]);
        PAGEFIT_UNROLL
        for (int j = 0; j < l; ++j)
            sum = plusConjProduct(sum, m_lower[l][j], row[j]);
        return sum;
    }

    PAGEFIT_KERNEL Real leverage(const Vector& row) const
    {
        Real total(0);
        PAGEFIT_UNROLL
        for (int l = 0; l < N; ++l) {
            const Value entry = whitened(l, row);
            total = plusDot(total, entry, entry);
        }
        return total;
    }

private:
    PAGEFIT_KERNEL void measure()
    {
        inverseTrace = Real(0);
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j) {
            variance[j] = m_diagonal[j] * m_diagonal[j];
            PAGEFIT_UNROLL
            for (int l = j + 1; l < N; ++l)
                variance[j] = plusDot(variance[j], m_lower[l][j], m_lower[l][j]);
            inverseTrace = mulAdd(variance[j], square[j], inverseTrace);
        }
    }

    PAGEFIT_KERNEL Value reducedEntry(int l, const Vector& g) const
    {
        Value sum = scaled(g[l], m_diagonal[l]);
        PAGEFIT_UNROLL
        for (int j = 0; j < l; ++j)
            sum = plusProduct(sum, m_lower[l][j], g[j]);
        return sum;
    }

    /// Column j of R is V times that of AᴴA, and gives row j of V. So R itself is never kept.
    PAGEFIT_KERNEL void addColumn(int j, const Gram& gram)
    {
        Vector products;
        Vector column;
        Real pivot = square[j];
        Real coupled(0);
        PAGEFIT_UNROLL
        for (int i = 0; i < j; ++i) {
            products[i] = gram.template value<Parts>(placeInTriangle<Parts>(i, j));
            coupled = mulAdd(squared(products[i]), inverseSquare[i], coupled);
            column[i] = reducedEntry(i, products);
            pivot = pivot - squared(column[i]);
        }
        coupling = mulAdd(coupled + coupled, inverseSquare[j], coupling);
        m_diagonal[j] = squareRoot(j == 0 ? inverseSquare[j] : Real(1) / pivot);
        PAGEFIT_UNROLL
        for (int i = 0; i < j; ++i) {
            Value sum = scaled(negatedConjugate(column[i]), m_diagonal[i]);
            PAGEFIT_UNROLL
            for (int l = i + 1; l < j; ++l)
                sum = minusConjProduct(sum, column[l], m_lower[l][i]);
            m_lower[j][i] = scaled(sum, m_diagonal[j]);
        }
    }

    Real m_diagonal[N];
    Value m_lower[N][N];
};

} // namespace pagefit
