#pragma once

#include <cstddef>
#include <cstdint>

namespace pagefit {

enum class Element : std::uint8_t { Float32, Float64, Complex64, Complex128 };

inline constexpr int maxPageAxes = 8;

/// The matrices of all pages in another program's array, in this machine's byte order.
/// Steps count bytes, and may be negative, or 0 to repeat.
struct ForeignArray {
    const void* data = nullptr; ///< row 0, column 0 of page 0
    Element element = Element::Complex128;
    std::ptrdiff_t rowStep = 0;
    std::ptrdiff_t columnStep = 0;
    /// The axes that count the pages, of which the last is the fastest. With none, all pages are the same.
    int axes = 0;
    std::size_t counts[maxPageAxes] = {};
    std::ptrdiff_t steps[maxPageAxes] = {};

    [[nodiscard]] constexpr bool isComplex() const { return element >= Element::Complex64; }
    [[nodiscard]] constexpr bool isSingle() const
    {
        return element == Element::Float32 || element == Element::Complex64;
    }

    [[nodiscard]] constexpr const char* startOf(std::size_t page) const
    {
        const char* start = static_cast<const char*>(data);
        for (int axis = axes - 1; axis >= 0; --axis) {
            start += static_cast<std::ptrdiff_t>(page % counts[axis]) * steps[axis];
            page /= counts[axis];
        }
        return start;
    }
};

} // namespace pagefit
