#include "compute/findings/page_values.h"

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// a x without the library's costly care for infinities, which only non-finite pages hold.
Complex plainProduct(Complex a, Complex x)
{
    return {a.real() * x.real() - a.imag() * x.imag(), a.real() * x.imag() + a.imag() * x.real()};
}

} // namespace

void multiplyPage(const Complex* a, bool toeplitz, const Fit& fit, std::size_t page, std::size_t output,
                  std::span<Complex> product)
{
    const std::size_t rows = product.size();
    std::ranges::fill(product, Complex());
    for (std::size_t column = 0; column < fit.shape.columns; ++column) {
        const Complex factor = fit.x[fit.entry(page, column, output)];
        const std::size_t top = toeplitz ? column : 0;
        const Complex* values = toeplitz ? a : a + column * rows;
        for (std::size_t row = 0; row < top; ++row)
            product[row] += plainProduct(std::conj(a[top - row]), factor);
        for (std::size_t row = top; row < rows; ++row)
            product[row] += plainProduct(values[row - top], factor);
    }
}

PageValues::PageValues(const Batch& batch, const Fit& fit, std::size_t page)
    : m_rows(batch.shape.rows), m_measured(batch.bPerPage()), m_fitted(batch.bPerPage()),
      m_residuals(batch.bPerPage())
{
    std::vector<Complex> a(batch.aPerPage());
    if (batch.readPages) {
        batch.readPages({page, 1}, a, m_measured);
    } else {
        std::copy_n(&batch.a[page * a.size()], a.size(), a.begin());
        std::copy_n(&batch.b[page * m_measured.size()], m_measured.size(), m_measured.begin());
    }
    for (std::size_t output = 0; output < batch.shape.outputs; ++output) {
        const std::size_t first = output * m_rows;
        multiplyPage(a.data(), batch.toeplitz, fit, page, output, std::span(m_fitted).subspan(first, m_rows));
        double norm = 0;
        for (std::size_t row = 0; row < m_rows; ++row) {
            const std::size_t cell = first + row;
            m_residuals[cell] = m_measured[cell] - m_fitted[cell];
            if (!fit.usesRow(page, row))
                continue;
            norm = std::hypot(norm, std::abs(m_residuals[cell]));
            m_real = m_real && m_measured[cell].imag() == 0 && m_fitted[cell].imag() == 0;
        }
        m_rms.push_back(norm / std::sqrt(static_cast<double>(fit.rowsUsed(page))));
        m_relres.push_back(fit.relres[page * batch.shape.outputs + output]);
    }
}

std::size_t PageValues::worstOutput(std::optional<std::size_t> row) const
{
    const auto badness = [&](std::size_t output) {
        return row ? std::abs(residuals(output)[*row]) / m_rms[output] : m_relres[output];
    };
    std::size_t worst = 0;
    for (std::size_t output = 1; output < m_rms.size(); ++output)
        if (badness(output) > badness(worst))
            worst = output;
    return worst;
}

} // namespace pagefit
