#pragma once

#include "compute/pages/fit.h"

#include <optional>

namespace pagefit {

/// The measured values of one page beside the fitted ones, with one of each for every row.
class PageValues {
public:
    /// Reads the page from its file if the batch is not in memory.
    PageValues(const Batch& batch, const Fit& fit, std::size_t page);

    [[nodiscard]] std::span<const Complex> measured(std::size_t output) const
    {
        return of(m_measured, output);
    }
    [[nodiscard]] std::span<const Complex> fitted(std::size_t output) const { return of(m_fitted, output); }
    /// Times the root of the row's weight.
    [[nodiscard]] std::span<const Complex> residuals(std::size_t output) const
    {
        return of(m_residuals, output);
    }
    /// Over the rows that the fit used.
    [[nodiscard]] double rmsResidual(std::size_t output) const { return m_rms[output]; }
    /// Whether no value has an imaginary part.
    [[nodiscard]] bool isReal() const { return m_real; }

    /// The output in which `row` stands out most or, without one, that with the largest relres.
    [[nodiscard]] std::size_t worstOutput(std::optional<std::size_t> row) const;

private:
    [[nodiscard]] std::span<const Complex> of(const std::vector<Complex>& values, std::size_t output) const
    {
        return std::span(values).subspan(output * m_rows, m_rows);
    }

    std::size_t m_rows;
    std::vector<Complex> m_measured;
    std::vector<Complex> m_fitted;
    std::vector<Complex> m_residuals;
    std::vector<double> m_rms;
    std::vector<double> m_relres;
    bool m_real = true;
};

} // namespace pagefit
