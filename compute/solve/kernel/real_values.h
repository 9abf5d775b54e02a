#pragma once

#include "compute/solve/kernel/arithmetic.h"

#include <type_traits>

/// The arithmetic of Pair without the terms that are zero on a real page, which therefore keeps its bits.
namespace pagefit {

template <class Real>
struct Lone {
    Real re;
};

template <class Real>
PAGEFIT_KERNEL Lone<Real> operator+(Lone<Real> a, Lone<Real> b)
{
    return {a.re + b.re};
}

template <class Real>
PAGEFIT_KERNEL auto isZero(Lone<Real> value)
{
    return value.re == Real(0);
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> scaled(Lone<Real> value, Real factor)
{
    return {value.re * factor};
}

template <class Mask, class Real>
PAGEFIT_KERNEL Lone<Real> choose(Mask condition, Lone<Real> yes, Lone<Real> no)
{
    return {choose(condition, yes.re, no.re)};
}

template <class Real>
PAGEFIT_KERNEL Real squared(Lone<Real> a)
{
    return a.re * a.re;
}

template <class Real>
PAGEFIT_KERNEL Real plusDot(Real sum, Lone<Real> a, Lone<Real> b)
{
    return mulAdd(a.re, b.re, sum);
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> plusProduct(Lone<Real> sum, Lone<Real> a, Lone<Real> b)
{
    return {mulAdd(a.re, b.re, sum.re)};
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> minusProduct(Lone<Real> sum, Lone<Real> a, Lone<Real> b)
{
    return {negMulAdd(a.re, b.re, sum.re)};
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> plusConjProduct(Lone<Real> sum, Lone<Real> a, Lone<Real> b)
{
    return plusProduct(sum, a, b);
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> minusConjProduct(Lone<Real> sum, Lone<Real> a, Lone<Real> b)
{
    return minusProduct(sum, a, b);
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> plusTimesConj(Lone<Real> sum, Lone<Real> a, Lone<Real> b)
{
    return plusProduct(sum, a, b);
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> plusScaled(Lone<Real> sum, Lone<Real> value, Real factor)
{
    return {mulAdd(value.re, factor, sum.re)};
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> conjugated(Lone<Real> value)
{
    return value;
}

template <class Real>
PAGEFIT_KERNEL Lone<Real> negatedConjugate(Lone<Real> value)
{
    return {Real(0) - value.re};
}

template <int Parts, class Real>
using RealOrPair = std::conditional_t<Parts == 1, Lone<Real>, Pair<Real>>;

/// Where entry (i, j) of a Gram matrix starts among its sums. They hold the upper triangle by columns, and
/// one part of each diagonal entry.
template <int Parts>
PAGEFIT_KERNEL constexpr int placeInTriangle(int i, int j)
{
    return Parts * (j * (j - 1) / 2 + i) + j;
}

/// Sums over rows that are gathered in one pass.
template <class Real, int Count>
struct RowSums {
    Real values[Count];

    PAGEFIT_KERNEL Real& operator[](int index) { return values[index]; }

    /// The sum whose parts start at `index`.
    template <int Parts>
    PAGEFIT_KERNEL RealOrPair<Parts, Real> value(int index) const
    {
        if constexpr (Parts == 1)
            return {values[index]};
        else
            return {values[index], values[index + 1]};
    }

    PAGEFIT_KERNEL void addConjProduct(int index, Lone<Real> a, Lone<Real> b)
    {
        values[index] = plusDot(values[index], a, b);
    }

    PAGEFIT_KERNEL void addConjProduct(int index, Pair<Real> a, Pair<Real> b)
    {
        const Pair<Real> sum = plusConjProduct(value<2>(index), a, b);
        values[index] = sum.re;
        values[index + 1] = sum.im;
    }
};

} // namespace pagefit
