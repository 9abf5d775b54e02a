#pragma once

#include "compute/pages/shape.h"

#include <span>
#include <vector>

namespace pagefit {

/// M = (U Σ) Vᴴ by one-sided Jacobi rotations, for a few columns. A real M has real factors.
/// Up to five columns, Eigen's JacobiSVD takes 1.3 to 3 times as long, and ten times as long to compile.
class SmallSvd {
public:
    /// M is column-major.
    SmallSvd(std::vector<Complex> matrix, std::size_t columns);

    /// The singular values fall with `index`, which stays below the number of columns.
    [[nodiscard]] double value(std::size_t index) const { return m_values[m_order[index]]; }
    /// A column of U, times its singular value.
    [[nodiscard]] std::span<const Complex> left(std::size_t index) const
    {
        return std::span(m_left).subspan(m_order[index] * m_rows, m_rows);
    }
    /// A column of V.
    [[nodiscard]] std::span<const Complex> right(std::size_t index) const
    {
        return std::span(m_right).subspan(m_order[index] * m_order.size(), m_order.size());
    }
    /// The greatest singular value over the least; Inf where the rotations did not settle.
    [[nodiscard]] double condition() const;
    /// The least-squares answer to M X = B, for an M of full rank. Both are column-major.
    [[nodiscard]] std::vector<Complex> solve(std::span<const Complex> b) const;

private:
    [[nodiscard]] bool rotate(std::size_t first, std::size_t second);

    std::size_t m_rows;
    std::vector<Complex> m_left;
    std::vector<Complex> m_right;
    std::vector<double> m_values;
    std::vector<std::size_t> m_order;
    bool m_settled = false;
};

/// Scales each column that is not zero to unit norm, and returns the norms.
std::vector<double> normaliseColumns(std::span<Complex> matrix, std::size_t columns);

struct SmallInverse {
    std::vector<Complex> values; ///< NaN where the matrix is singular or not finite
    double condition = 0;        ///< with rows and columns of like size
};

/// Whatever the units of the rows and the columns.
[[nodiscard]] SmallInverse invertSmall(std::vector<Complex> matrix, std::size_t size);

} // namespace pagefit
