#pragma once

// Only the instruction set of the build is used. Otherwise Highway 1.0 fails to compile for Ice Lake and
// later.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/highway.h>

static_assert(HWY_NATIVE_FMA, "Without fused multiply-add the CPU and the GPU would give different bits.");

namespace pagefit {

namespace simd = hwy::HWY_NAMESPACE;

using LaneTag = simd::ScalableTag<double>;
inline constexpr int laneCount = static_cast<int>(simd::MaxLanes(LaneTag()));

/// One bool for each page of a vector.
struct LaneMask {
    simd::Mask<LaneTag> raw = simd::FirstN(LaneTag(), 0);

    friend LaneMask operator&&(LaneMask a, LaneMask b) { return {simd::And(a.raw, b.raw)}; }
    friend LaneMask operator||(LaneMask a, LaneMask b) { return {simd::Or(a.raw, b.raw)}; }
    friend LaneMask operator!(LaneMask a) { return {simd::Not(a.raw)}; }
};

/// One double for each page of a vector, with the operations of kernel/arithmetic.h.
struct Lanes {
    simd::Vec<LaneTag> raw;

    Lanes() = default;
    // Were these trivial, GCC would copy a Pair in 16-byte pieces, and stall on reading it back whole.
    Lanes(const Lanes& other) : raw(other.raw) {}
    Lanes& operator=(const Lanes& other) // NOLINT(bugprone-unhandled-self-assignment)
    {
        raw = other.raw;
        return *this;
    }
    explicit Lanes(simd::Vec<LaneTag> vector) : raw(vector) {}
    explicit Lanes(double value) : raw(simd::Set(LaneTag(), value)) {}

    friend Lanes operator+(Lanes a, Lanes b) { return Lanes(simd::Add(a.raw, b.raw)); }
    friend Lanes operator-(Lanes a, Lanes b) { return Lanes(simd::Sub(a.raw, b.raw)); }
    friend Lanes operator*(Lanes a, Lanes b) { return Lanes(simd::Mul(a.raw, b.raw)); }
    friend Lanes operator/(Lanes a, Lanes b) { return Lanes(simd::Div(a.raw, b.raw)); }
    friend LaneMask operator==(Lanes a, Lanes b) { return {simd::Eq(a.raw, b.raw)}; }
    friend LaneMask operator<(Lanes a, Lanes b) { return {simd::Lt(a.raw, b.raw)}; }
    friend LaneMask operator>(Lanes a, Lanes b) { return {simd::Gt(a.raw, b.raw)}; }
    friend LaneMask operator<=(Lanes a, Lanes b) { return {simd::Le(a.raw, b.raw)}; }
    friend LaneMask operator>=(Lanes a, Lanes b) { return {simd::Ge(a.raw, b.raw)}; }

    friend Lanes mulAdd(Lanes a, Lanes b, Lanes c) { return Lanes(simd::MulAdd(a.raw, b.raw, c.raw)); }
    friend Lanes negMulAdd(Lanes a, Lanes b, Lanes c) { return Lanes(simd::NegMulAdd(a.raw, b.raw, c.raw)); }
    friend Lanes squareRoot(Lanes a) { return Lanes(simd::Sqrt(a.raw)); }
    friend Lanes choose(LaneMask condition, Lanes yes, Lanes no)
    {
        return Lanes(simd::IfThenElse(condition.raw, yes.raw, no.raw));
    }
};

} // namespace pagefit
