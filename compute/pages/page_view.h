#pragma once

#include "compute/pages/shape.h"

#include <cstdint>
#include <cstring>

namespace pagefit {

enum class Element : std::uint8_t { Float32, Float64, Complex64, Complex128 };

[[nodiscard]] constexpr bool isComplex(Element element)
{
    return element >= Element::Complex64;
}

[[nodiscard]] constexpr bool isSingle(Element element)
{
    return element == Element::Float32 || element == Element::Complex64;
}

[[nodiscard]] constexpr int bytesOf(Element element)
{
    return (isSingle(element) ? 4 : 8) * (isComplex(element) ? 2 : 1);
}

/// Calls visit(value) with a zero of the element's type.
template <class Visit>
decltype(auto) withElement(Element element, Visit visit)
{
    return element == Element::Complex128  ? visit(Complex())
           : element == Element::Complex64 ? visit(std::complex<float>())
           : element == Element::Float64   ? visit(0.0)
                                           : visit(0.0F);
}

/// A matrix for each page. The steps count bytes, and may be 0 or negative.
struct Matrices {
    const void* first = nullptr;
    std::ptrdiff_t pageStep = 0;
    std::ptrdiff_t columnStep = 0;
    std::ptrdiff_t rowStep = sizeof(Complex);
    Element element = Element::Complex128;

    /// Back to back and by columns, `perPage` values apart.
    [[nodiscard]] static constexpr Matrices packed(const void* first, std::size_t perPage, std::size_t rows,
                                                   Element element = Element::Complex128)
    {
        const std::ptrdiff_t bytes = bytesOf(element);
        return {first, static_cast<std::ptrdiff_t>(perPage) * bytes,
                static_cast<std::ptrdiff_t>(rows) * bytes, bytes, element};
    }

    [[nodiscard]] constexpr const char* at(std::size_t page, std::size_t row, std::size_t column) const
    {
        return static_cast<const char*>(first) + static_cast<std::ptrdiff_t>(page) * pageStep +
               static_cast<std::ptrdiff_t>(row) * rowStep + static_cast<std::ptrdiff_t>(column) * columnStep;
    }

    /// For matrices that are known to hold complex doubles.
    [[nodiscard]] const Complex* values(std::size_t page = 0, std::size_t column = 0) const
    {
        return reinterpret_cast<const Complex*>(at(page, 0, column));
    }

    [[nodiscard]] Complex operator()(std::size_t page, std::size_t row, std::size_t column) const
    {
        const char* place = at(page, row, column);
        if (element == Element::Complex128) [[likely]]
            return *reinterpret_cast<const Complex*>(place);
        if (element == Element::Complex64)
            return *reinterpret_cast<const std::complex<float>*>(place);
        return element == Element::Float64 ? *reinterpret_cast<const double*>(place)
                                           : *reinterpret_cast<const float*>(place);
    }
};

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

    [[nodiscard]] constexpr bool isComplex() const { return pagefit::isComplex(element); }
    [[nodiscard]] constexpr bool isSingle() const { return pagefit::isSingle(element); }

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

/// A and B where they lie, in their own types and order.
struct PageView {
    Shape shape;
    ForeignArray a;
    ForeignArray b;
    bool onCard = false;
    /// On a card, the CUstream whose work so far makes the pages, or null. pagefit queues its own there.
    void* stream = nullptr;
};

} // namespace pagefit
