#pragma once

#include "compute/pages/page_view.h"
#include "compute/solve/cuda/integers.cuh"
#include "compute/solve/kernel/real_values.h"

/// From the numbers of a page as they lie to the values of a kernel, which are doubles.
namespace pagefit {

/// Newer cards copy to shared memory without passing through registers, so that all of a page is in flight.
#if __CUDA_ARCH__ >= 800
inline constexpr bool copiesInFlight = true;
#else
inline constexpr bool copiesInFlight = false;
#endif

PAGEFIT_KERNEL unsigned sharedAddress(const void* place)
{
    return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

template <class Value>
PAGEFIT_KERNEL bool needsWidening(Element element)
{
    return element != (sizeof(Value) == sizeof(double) ? Element::Float64 : Element::Complex128);
}

template <class Value>
PAGEFIT_KERNEL Value widened(const void* place, Element element)
{
    if (!needsWidening<Value>(element))
        return *static_cast<const Value*>(place);
    if constexpr (sizeof(Value) == sizeof(double)) {
        return {*static_cast<const float*>(place)};
    } else {
        if (element == Element::Complex64)
            return {static_cast<const float2*>(place)->x, static_cast<const float2*>(place)->y};
        return {isSingle(element) ? *static_cast<const float*>(place) : *static_cast<const double*>(place),
                0};
    }
}

/// The values that one thread copies. They lie evenly apart, so that each costs only two additions.
template <class Value>
struct CopySeries {
    Value* target;
    int targetStep;
    int span; ///< the targets end before so many values from the first
    const char* source;
    std::ptrdiff_t sourceStep;

    PAGEFIT_KERNEL void copy(Element element) const
    {
#pragma unroll 1
        for (int index = 0; index * targetStep < span; ++index)
            target[index * targetStep] = widened<Value>(source + index * sourceStep, element);
    }

    /// Only with `copiesInFlight`. Each number arrives as it lies, at the start of its value's place. Values
    /// that get scattered arrive sooner if they are `cached` on the way, and others later.
    PAGEFIT_KERNEL void start(Element element, bool cached) const
    {
        if (element == Element::Float32)
            startAs<4, true>();
        else if (sizeof(Value) == sizeof(double) || element != Element::Complex128)
            startAs<8, true>();
        else if (cached)
            startAs<16, true>();
        else
            startAs<16, false>();
    }

private:
    /// A branch between two copies would cost more than both.
    template <int Bytes, bool Cached>
    PAGEFIT_KERNEL void startAs() const
    {
#if __CUDA_ARCH__ >= 800
        unsigned place = sharedAddress(target);
        const char* from = source;
#pragma unroll 1
        for (int rest = span; rest > 0; rest -= 4 * targetStep) {
            PAGEFIT_UNROLL
            for (int i = 0; i < 4; ++i, place += targetStep * sizeof(Value), from += sourceStep)
                if constexpr (Cached)
                    asm volatile("{ .reg .pred due; setp.gt.s32 due, %2, %3; "
                                 "@due cp.async.ca.shared.global [%0], [%1], %4; }" ::"r"(place),
                                 "l"(from), "r"(rest), "r"(i * targetStep), "n"(Bytes)
                                 : "memory");
                else
                    asm volatile("{ .reg .pred due; setp.gt.s32 due, %2, %3; "
                                 "@due cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(place),
                                 "l"(from), "r"(rest), "r"(i * targetStep)
                                 : "memory");
        }
#endif
    }
};

/// Widens numbers that have arrived as they lie: values `step` apart, within a `span`.
template <class Value>
PAGEFIT_KERNEL void widenInPlace(Value* value, int step, int span, Element element)
{
    const auto widenAs = [&](Element known) {
#pragma unroll 1
        for (; span > 0; span -= 4 * step, value += 4 * step) {
            Value values[4];
            PAGEFIT_UNROLL
            for (int i = 0; i < 4; ++i)
                if (i * step < span)
                    values[i] = widened<Value>(value + i * step, known);
            PAGEFIT_UNROLL
            for (int i = 0; i < 4; ++i)
                if (i * step < span)
                    value[i * step] = values[i];
        }
    };
    if (element == Element::Float32)
        widenAs(Element::Float32);
    if constexpr (sizeof(Value) > sizeof(double)) {
        if (element == Element::Complex64)
            widenAs(Element::Complex64);
        if (element == Element::Float64)
            widenAs(Element::Float64);
    }
}

/// How the values of a matrix follow one another in memory: by columns where those lie in one piece, or else
/// by rows.
struct Runs {
    int count;
    int length;
    std::ptrdiff_t runStep;
    std::ptrdiff_t valueStep;
    int runStride; ///< in the workspace
    int valueStride;

    PAGEFIT_KERNEL static Runs of(const Matrices& matrices, int rows, int columns, int rowStride,
                                  int columnStride)
    {
        return matrices.rowStep == bytesOf(matrices.element)
                   ? Runs{columns, rows, matrices.columnStep, matrices.rowStep, columnStride, rowStride}
                   : Runs{rows, columns, matrices.rowStep, matrices.columnStep, rowStride, columnStride};
    }
};

/// Shares like things of `length` places each among some threads, so that neighbours take neighbouring
/// places. Calls visit(place, first, every) for one place of the things first, first + every, and so on.
template <class Visit>
PAGEFIT_KERNEL void dealPlaces(int length, int member, int members, Visit visit)
{
    const int lanes = min(length, members);
    const int atOnce = quotient(members, lanes);
    const int first = quotient(member, lanes);
#pragma unroll 1
    for (int place = first < atOnce ? member - first * lanes : length; place < length; place += lanes)
        visit(place, first, atOnce);
}

/// Waits for this thread's copies.
PAGEFIT_KERNEL void finishCopies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

} // namespace pagefit
