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

/// One bool for each lane of a vector.
template <class Tag>
struct VectorMask {
    simd::Mask<Tag> raw = simd::FirstN(Tag(), 0);

    friend VectorMask operator&&(VectorMask a, VectorMask b) { return {simd::And(a.raw, b.raw)}; }
    friend VectorMask operator||(VectorMask a, VectorMask b) { return {simd::Or(a.raw, b.raw)}; }
    friend VectorMask operator!(VectorMask a) { return {simd::Not(a.raw)}; }
};

/// One double for each lane of a vector, with the operations of kernel/arithmetic.h.
template <class Tag>
struct VectorReal {
    using Mask = VectorMask<Tag>;

    // Mutable, because GCC would otherwise write every const Pair to the stack.
    mutable simd::Vec<Tag> raw;

    VectorReal() = default;
    // Were these trivial, GCC would copy a Pair in 16-byte pieces, and stall on reading it back whole.
    VectorReal(const VectorReal& other) : raw(other.raw) {}
    VectorReal& operator=(const VectorReal& other) // NOLINT(bugprone-unhandled-self-assignment)
    {
        raw = other.raw;
        return *this;
    }
    explicit VectorReal(simd::Vec<Tag> vector) : raw(vector) {}
    explicit VectorReal(double value) : raw(simd::Set(Tag(), value)) {}

    friend VectorReal operator+(VectorReal a, VectorReal b) { return VectorReal(simd::Add(a.raw, b.raw)); }
    friend VectorReal operator-(VectorReal a, VectorReal b) { return VectorReal(simd::Sub(a.raw, b.raw)); }
    friend VectorReal operator*(VectorReal a, VectorReal b) { return VectorReal(simd::Mul(a.raw, b.raw)); }
    friend VectorReal operator/(VectorReal a, VectorReal b) { return VectorReal(simd::Div(a.raw, b.raw)); }
    friend Mask operator==(VectorReal a, VectorReal b) { return {simd::Eq(a.raw, b.raw)}; }
    friend Mask operator<(VectorReal a, VectorReal b) { return {simd::Lt(a.raw, b.raw)}; }
    friend Mask operator>(VectorReal a, VectorReal b) { return {simd::Gt(a.raw, b.raw)}; }
    friend Mask operator<=(VectorReal a, VectorReal b) { return {simd::Le(a.raw, b.raw)}; }
    friend Mask operator>=(VectorReal a, VectorReal b) { return {simd::Ge(a.raw, b.raw)}; }

    friend VectorReal mulAdd(VectorReal a, VectorReal b, VectorReal c)
    {
        return VectorReal(simd::MulAdd(a.raw, b.raw, c.raw));
    }
    friend VectorReal negMulAdd(VectorReal a, VectorReal b, VectorReal c)
    {
        return VectorReal(simd::NegMulAdd(a.raw, b.raw, c.raw));
    }
    friend VectorReal squareRoot(VectorReal a) { return VectorReal(simd::Sqrt(a.raw)); }
    friend VectorReal choose(Mask condition, VectorReal yes, VectorReal no)
    {
        return VectorReal(simd::IfThenElse(condition.raw, yes.raw, no.raw));
    }
};

using Lanes = VectorReal<LaneTag>;
using LaneMask = VectorMask<LaneTag>;

} // namespace pagefit
