#pragma once

#include <complex>
#include <cstddef>

namespace pagefit {

using Complex = std::complex<double>;

/// A page is one problem A X ≈ B, where A is m x n, B is m x k and X is n x k. A batch has P pages.
/// Every matrix is column-major, with pages stored back to back. Code counts from 0, users from 1.
struct Shape {
    std::size_t rows = 0;    ///< m
    std::size_t columns = 0; ///< n
    std::size_t outputs = 0; ///< k
    std::size_t pages = 0;   ///< P

    bool operator==(const Shape&) const = default;
};

struct PageRange {
    std::size_t first = 0;
    std::size_t count = 0;

    [[nodiscard]] std::size_t end() const { return first + count; }
};

inline constexpr std::size_t maxRows = 1'000'000;
inline constexpr std::size_t maxColumns = 1024;

} // namespace pagefit
