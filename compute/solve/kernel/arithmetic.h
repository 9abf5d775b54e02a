#pragma once

#include <cmath>

/// The code in this folder is compiled twice: for the GPU, where a Real is a double, and for the CPU, where
/// it is a vector with one page in each lane. It uses only operations that IEEE 754 rounds alike on both, and
/// writes every fused multiply-add out, so both give the same bits.
#ifdef __CUDACC__
#define PAGEFIT_KERNEL __device__ __forceinline__
#define PAGEFIT_UNROLL _Pragma("unroll")
#define PAGEFIT_UNROLL_SOME _Pragma("unroll 8")
#define PAGEFIT_UNROLL_FIXED _Pragma("unroll (N > 0 ? N : 2)")
#else
#define PAGEFIT_KERNEL inline
#define PAGEFIT_UNROLL _Pragma("GCC unroll 36") // the sums of the largest small page's Gram matrix
#define PAGEFIT_UNROLL_SOME
#define PAGEFIT_UNROLL_FIXED _Pragma("GCC unroll 6")
#endif

namespace pagefit {

inline constexpr double unitRoundoff = 0x1p-53;

/// a b + c, rounded once.
PAGEFIT_KERNEL double mulAdd(double a, double b, double c)
{
    return std::fma(a, b, c);
}

/// c - a b, rounded once.
PAGEFIT_KERNEL double negMulAdd(double a, double b, double c)
{
    return std::fma(-a, b, c);
}

PAGEFIT_KERNEL double squareRoot(double value)
{
    return std::sqrt(value);
}

PAGEFIT_KERNEL double choose(bool condition, double yes, double no)
{
    return condition ? yes : no;
}

/// Both give `value` where either is NaN, so a NaN in it is passed on.
template <class Real>
PAGEFIT_KERNEL Real atLeast(Real value, Real floor)
{
    return choose(value < floor, floor, value);
}

template <class Real>
PAGEFIT_KERNEL Real atMost(Real value, Real ceiling)
{
    return choose(value > ceiling, ceiling, value);
}

/// A complex number, aligned so that the GPU moves it in one access.
template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
    Real re;
    Real im;
};

template <class Real>
PAGEFIT_KERNEL Pair<Real> operator+(Pair<Real> a, Pair<Real> b)
{
    return {a.re + b.re, a.im + b.im};
}

template <class Real>
PAGEFIT_KERNEL auto isZero(Pair<Real> value)
{
    return value.re == Real(0) && value.im == Real(0);
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> scaled(Pair<Real> value, Real factor)
{
    return {value.re * factor, value.im * factor};
}

template <class Mask, class Real>
PAGEFIT_KERNEL Pair<Real> choose(Mask condition, Pair<Real> yes, Pair<Real> no)
{
    return {choose(condition, yes.re, no.re), choose(condition, yes.im, no.im)};
}

template <class Real>
PAGEFIT_KERNEL Real squared(Pair<Real> a)
{
    return mulAdd(a.im, a.im, a.re * a.re);
}

/// sum + Re(conj(a) b)
template <class Real>
PAGEFIT_KERNEL Real plusDot(Real sum, Pair<Real> a, Pair<Real> b)
{
    return mulAdd(a.im, b.im, mulAdd(a.re, b.re, sum));
}

/// sum + conj(a) b
template <class Real>
PAGEFIT_KERNEL Pair<Real> plusConjProduct(Pair<Real> sum, Pair<Real> a, Pair<Real> b)
{
    return {plusDot(sum.re, a, b), negMulAdd(a.im, b.re, mulAdd(a.re, b.im, sum.im))};
}

/// sum - conj(a) b
template <class Real>
PAGEFIT_KERNEL Pair<Real> minusConjProduct(Pair<Real> sum, Pair<Real> a, Pair<Real> b)
{
    return {negMulAdd(a.im, b.im, negMulAdd(a.re, b.re, sum.re)),
            mulAdd(a.im, b.re, negMulAdd(a.re, b.im, sum.im))};
}

/// sum + a b
template <class Real>
PAGEFIT_KERNEL Pair<Real> plusProduct(Pair<Real> sum, Pair<Real> a, Pair<Real> b)
{
    return {negMulAdd(a.im, b.im, mulAdd(a.re, b.re, sum.re)),
            mulAdd(a.im, b.re, mulAdd(a.re, b.im, sum.im))};
}

/// sum - a b
template <class Real>
PAGEFIT_KERNEL Pair<Real> minusProduct(Pair<Real> sum, Pair<Real> a, Pair<Real> b)
{
    return {mulAdd(a.im, b.im, negMulAdd(a.re, b.re, sum.re)),
            negMulAdd(a.im, b.re, negMulAdd(a.re, b.im, sum.im))};
}

/// sum + a conj(b)
template <class Real>
PAGEFIT_KERNEL Pair<Real> plusTimesConj(Pair<Real> sum, Pair<Real> a, Pair<Real> b)
{
    return {plusDot(sum.re, a, b), mulAdd(a.im, b.re, negMulAdd(a.re, b.im, sum.im))};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> plusScaled(Pair<Real> sum, Pair<Real> value, Real factor)
{
    return {mulAdd(value.re, factor, sum.re), mulAdd(value.im, factor, sum.im)};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> conjugated(Pair<Real> value)
{
    return {value.re, Real(0) - value.im};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> negatedConjugate(Pair<Real> value)
{
    return {Real(0) - value.re, value.im};
}

} // namespace pagefit
