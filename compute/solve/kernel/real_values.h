#pragma once

#include "compute/solve/kernel/arithmetic.h"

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

} // namespace pagefit
