#include "compute/findings/page_values.h"

#include "compute/pages/page_block.h"

#include <cmath>

namespace pagefit {

PageValues::PageValues(const Batch& batch, const Fit& fit, std::size_t page)
    : m_rows(batch.shape.rows), m_measured(batch.bPerPage()), m_fitted(batch.bPerPage()),
      m_residuals(batch.bPerPage())
{
    withBlock(batch, {page, 1}, [&](const PageBlock& block) {
        for (std::size_t output = 0; output < batch.shape.outputs; ++output) {
            block.multiply(0, &fit.x[fit.entry(page, 0, output)], {&m_fitted[output * m_rows], m_rows});
            for (std::size_t row = 0; row < m_rows; ++row)
                m_measured[output * m_rows + row] = block.b(0, row, output);
        }
    });
    for (std::size_t output = 0; output < batch.shape.outputs; ++output) {
        const std::size_t first = output * m_rows;
        double norm = 0;
        for (std::size_t row = 0; row < m_rows; ++row) {
            const std::size_t cell = first + row;
            m_residuals[cell] = (m_measured[cell] - m_fitted[cell]) * std::sqrt(fit.weight(page, row));
            if (!fit.usesRow(page, row))
                continue;
            norm = std::abs(Complex(norm, std::abs(m_residuals[cell])));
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
