#pragma once

#include "compute/base/buffer.h"

#include <span>

namespace pagefit {

/// The R of a real matrix's QR factorisation, built up from blocks of rows that stay in the cache. The last
/// column is the right-hand side of a least-squares problem.
class Triangle {
public:
    static constexpr std::size_t blockRows = 48;

    explicit Triangle(std::size_t size = 0) : m_size(size), m_values(size * size) {}

    /// Takes `blockRows` more rows, column after column, and spoils them.
    void absorbBlock(std::span<double> block);
    /// Takes any number of rows, with value(row, column).
    void absorb(std::size_t rows, const auto& value)
    {
        Buffer<double> block(m_size * blockRows);
        for (std::size_t first = 0; first < rows; first += blockRows) {
            for (std::size_t column = 0; column < m_size; ++column)
                for (std::size_t row = first; row < first + blockRows; ++row)
                    block[column * blockRows + row - first] = row < rows ? value(row, column) : 0;
            absorbBlock(block);
        }
    }

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] double operator()(std::size_t row, std::size_t column) const
    {
        return m_values[row * m_size + column];
    }
    [[nodiscard]] double& operator()(std::size_t row, std::size_t column)
    {
        return m_values[row * m_size + column];
    }
    [[nodiscard]] double columnNorm(std::size_t column, std::size_t firstRow = 0) const;

    /// The unknowns that fit the last column best.
    [[nodiscard]] std::vector<double> solve() const;
    /// R⁻ᵀ g, whose squared norm is the variance of g · unknowns for residuals of unit variance.
    [[nodiscard]] std::vector<double> spread(std::vector<double> gradient) const;
    /// The same problem with only the first `count` unknowns.
    [[nodiscard]] Triangle leading(std::size_t count) const;
    /// The same problem with these unknowns moved behind the others.
    [[nodiscard]] Triangle withLast(std::size_t first, std::size_t count) const;
    /// The same problem, with a penalty of `share` times its column's squared norm on each squared unknown.
    [[nodiscard]] Triangle damped(double share) const;

private:
    std::size_t m_size;
    std::vector<double> m_values;
};

} // namespace pagefit
