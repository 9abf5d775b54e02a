#pragma once

#include "compute/solve/kernel/arithmetic.h"

/// The code in this folder is compiled twice, for the CPU and for the GPU. The two may sum in different
/// orders, so that their last bits differ.
namespace pagefit {

template <class Real>
PAGEFIT_KERNEL Pair<Real> zeroPair()
{
    return {Real(0.0), Real(0.0)};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> inEveryLane(Pair<double> value)
{
    return {Real(value.re), Real(value.im)};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> minus(Pair<Real> a, Pair<Real> b)
{
    return {a.re - b.re, a.im - b.im};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> times(Pair<Real> a, Pair<Real> b)
{
    return {negMulAdd(a.im, b.im, a.re * b.re), mulAdd(a.im, b.re, a.re * b.im)};
}

template <class Real>
PAGEFIT_KERNEL Pair<Real> reciprocal(Pair<Real> value)
{
    return scaled(conjugated(value), Real(1.0) / squared(value));
}

/// level + r (slope + r bend)
template <class Real>
PAGEFIT_KERNEL Pair<Real> parabola(Pair<Real> level, Pair<Real> slope, Pair<Real> bend, Real r)
{
    return plusScaled(level, plusScaled(slope, bend, r), r);
}

/// exp(i pi halfTurns)
PAGEFIT_KERNEL Pair<double> turnedBy(double halfTurns)
{
    Pair<double> turn{};
#ifdef __CUDACC__
    sincospi(halfTurns, &turn.im, &turn.re);
#else
    constexpr double pi = 3.141592653589793;
    turn = {std::cos(pi * halfTurns), std::sin(pi * halfTurns)};
#endif
    return turn;
}

} // namespace pagefit
