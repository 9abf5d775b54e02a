#pragma once

#include "compute/pages/page_view.h"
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

/// Only with `copiesInFlight`. The number arrives as it lies, at the start of its value's place. Values that
/// get scattered arrive sooner if they are `cached` on the way, and others later.
template <class Value>
PAGEFIT_KERNEL void startCopy([[maybe_unused]] Value* target, [[maybe_unused]] const void* source,
                              [[maybe_unused]] Element element, [[maybe_unused]] bool cached)
{
#if __CUDA_ARCH__ >= 800
    const unsigned place = sharedAddress(target);
    if (element == Element::Float32)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(place), "l"(source) : "memory");
    else if (sizeof(Value) == sizeof(double) || element != Element::Complex128)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(place), "l"(source) : "memory");
    else if (cached)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(place), "l"(source) : "memory");
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(source) : "memory");
#endif
}

/// Waits for this thread's copies.
PAGEFIT_KERNEL void finishCopies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

} // namespace pagefit
