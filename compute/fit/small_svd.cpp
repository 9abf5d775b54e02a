#include "compute/fit/small_svd.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pagefit {
namespace {

Complex conjugateDot(const Complex* first, const Complex* second, std::size_t count)
{
    Complex sum = 0;
    for (std::size_t index = 0; index < count; ++index)
        sum += std::conj(first[index]) * second[index];
    return sum;
}

} // namespace

SmallSvd::SmallSvd(std::vector<Complex> matrix, std::size_t columns)
    : m_rows(matrix.size() / columns), m_left(std::move(matrix)), m_right(columns * columns),
      m_values(columns), m_order(columns)
{
    const auto measure = [&] {
        for (std::size_t column = 0; column < columns; ++column) {
            const Complex* values = &m_left[column * m_rows];
            m_values[column] = std::sqrt(conjugateDot(values, values, m_rows).real());
        }
    };
    for (std::size_t column = 0; column < columns; ++column)
        m_right[column * columns + column] = 1;
    measure();
    for (int sweep = 0; sweep < 60 && !m_settled; ++sweep) {
        m_settled = true;
        for (std::size_t second = 1; second < columns; ++second)
            for (std::size_t first = 0; first < second; ++first)
                m_settled = !rotate(first, second) && m_settled;
        measure();
    }
    std::iota(m_order.begin(), m_order.end(), 0);
    if (std::ranges::all_of(m_values, [](double size) { return std::isfinite(size); }))
        std::ranges::sort(m_order, [&](std::size_t a, std::size_t b) { return m_values[a] > m_values[b]; });
    else
        m_settled = false;
}

bool SmallSvd::rotate(std::size_t first, std::size_t second)
{
    Complex* p = &m_left[first * m_rows];
    Complex* q = &m_left[second * m_rows];
    const double pp = conjugateDot(p, p, m_rows).real();
    const double qq = conjugateDot(q, q, m_rows).real();
    const Complex pq = conjugateDot(p, q, m_rows);
    const double overlap = std::abs(pq);
    // A column of mere rounding errors would be turned for ever.
    if (!(overlap > 4e-16 * std::sqrt(static_cast<double>(m_rows) * pp) * std::sqrt(qq)) ||
        std::min(pp, qq) < 1e-60 * std::max(pp, qq))
        return false;
    const double gap = (qq - pp) / (2 * overlap);
    const double tangent = std::copysign(1.0, gap) / (std::abs(gap) + std::abs(Complex(1, gap)));
    const double cosine = 1 / std::abs(Complex(1, tangent));
    const Complex sine = cosine * tangent * (pq / overlap);
    const auto turn = [&](Complex* a, Complex* b, std::size_t count) {
        for (std::size_t index = 0; index < count; ++index) {
            const Complex before = a[index];
            a[index] = cosine * before - std::conj(sine) * b[index];
            b[index] = sine * before + cosine * b[index];
        }
    };
    const std::size_t columns = m_order.size();
    turn(p, q, m_rows);
    turn(&m_right[first * columns], &m_right[second * columns], columns);
    return true;
}

double SmallSvd::condition() const
{
    const double least = value(m_order.size() - 1);
    return m_settled && least > 0 ? value(0) / least : INFINITY;
}

std::vector<Complex> SmallSvd::solve(std::span<const Complex> b) const
{
    const std::size_t columns = m_order.size();
    std::vector<Complex> x(columns * (b.size() / m_rows));
    for (std::size_t output = 0; output < b.size() / m_rows; ++output)
        for (std::size_t index = 0; index < columns; ++index) {
            const Complex part =
                conjugateDot(left(index).data(), &b[output * m_rows], m_rows) / value(index) / value(index);
            for (std::size_t column = 0; column < columns; ++column)
                x[output * columns + column] += part * right(index)[column];
        }
    return x;
}

std::vector<double> normaliseColumns(std::span<Complex> matrix, std::size_t columns)
{
    const std::size_t rows = matrix.size() / columns;
    std::vector<double> norms(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        const std::span values = matrix.subspan(column * rows, rows);
        // In two steps, so that no square overflows.
        double greatest = 0;
        for (const Complex value : values)
            greatest = std::max({greatest, std::abs(value.real()), std::abs(value.imag())});
        if (greatest == 0)
            continue;
        for (Complex& value : values)
            value /= greatest;
        const double rest = std::sqrt(conjugateDot(values.data(), values.data(), rows).real());
        for (Complex& value : values)
            value /= rest;
        norms[column] = greatest * rest;
    }
    return norms;
}

SmallInverse invertSmall(std::vector<Complex> matrix, std::size_t size)
{
    const std::vector<double> columnNorms = normaliseColumns(matrix, size);
    std::vector<Complex> rowScales(size * size);
    for (std::size_t row = 0; row < size; ++row) {
        double greatest = 0;
        for (std::size_t column = 0; column < size; ++column)
            greatest = std::max(greatest, std::abs(matrix[column * size + row]));
        for (std::size_t column = 0; column < size; ++column)
            matrix[column * size + row] /= greatest;
        rowScales[row * size + row] = 1 / greatest;
    }
    const SmallSvd svd(std::move(matrix), size);
    SmallInverse inverse{svd.solve(rowScales), svd.condition()};
    for (std::size_t index = 0; index < size * size; ++index)
        inverse.values[index] =
            inverse.condition < 1e14 ? inverse.values[index] / columnNorms[index % size] : Complex(NAN, NAN);
    return inverse;
}

} // namespace pagefit
