#pragma once

#include "compute/solve/kernel/arithmetic.h"

/// A GPU has no instruction that divides integers, and on a small page the indices cost as much as the sums.
namespace pagefit {

PAGEFIT_KERNEL int bitFloor(int value)
{
    return 1 << (31 - __clz(value));
}

PAGEFIT_KERNEL int over(int value, int powerOfTwo)
{
    return value >> (31 - __clz(powerOfTwo));
}

/// value / divisor for a value under a million, in a quarter of the instructions.
PAGEFIT_KERNEL int quotient(int value, int divisor)
{
    float inverse = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(static_cast<float>(divisor)));
    return static_cast<int>((static_cast<float>(value) + 0.5F) * inverse);
}

/// Left to itself, the compiler would take five instructions for this address.
PAGEFIT_KERNEL const char* stepped(const void* first, int count, int step)
{
    const char* place = nullptr;
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(place) : "r"(count), "r"(step), "l"(first));
    return place;
}

} // namespace pagefit
