#include "compute/findings/cell_errors.h"

#include "compute/base/parallel.h"
#include "compute/pages/page_block.h"

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

double squaredModulus(Complex value)
{
    return value.real() * value.real() + value.imag() * value.imag();
}

/// Works out the cells of one page after another.
class PageErrors {
public:
    PageErrors(const PageBlock& block, const Fit& fit)
        : m_block(block), m_fit(fit), m_included(fit.shape.rows, 1), m_measured(fit.shape.rows),
          m_product(fit.shape.rows)
    {
        for (const std::size_t row : fit.options.excludedRows)
            m_included[row] = 0;
        m_used = m_included;
    }

    void fill(std::size_t pageInBlock, std::span<float> cells)
    {
        const std::size_t page = m_block.first + pageInBlock;
        const std::size_t rows = cells.size();
        const bool rejecting = m_fit.options.outliers == OutlierMode::Reject && !m_fit.outlier.empty();
        for (std::size_t row = 0; row < rows && (rejecting || !m_fit.rowWeights.empty()); ++row) {
            const bool rejected = rejecting && m_fit.outlier[page * rows + row] != 0;
            m_used[row] = rejected || m_fit.weight(page, row) == 0 ? 0 : m_included[row];
        }
        if (m_fit.status[page] == PageStatus::NonFinite) {
            for (std::size_t row = 0; row < rows; ++row)
                cells[row] = m_used[row] != 0 && !m_block.isFinite(pageInBlock, row) ? HUGE_VALF : NAN;
            return;
        }
        std::ranges::fill(cells, 0.0F);
        for (std::size_t output = 0; output < m_fit.shape.outputs; ++output) {
            m_block.multiply(pageInBlock, &m_fit.x[m_fit.entry(page, 0, output)], m_product);
            for (std::size_t row = 0; row < rows; ++row)
                m_measured[row] = m_block.b(pageInBlock, row, output);
            for (std::size_t row = 0; row < rows && !m_fit.rowWeights.empty(); ++row) {
                m_measured[row] *= std::sqrt(m_fit.weight(page, row));
                m_product[row] *= std::sqrt(m_fit.weight(page, row));
            }
            raiseToOutput(m_measured.data(), cells);
        }
        for (std::size_t row = 0; row < rows; ++row)
            if (m_used[row] == 0)
                cells[row] = std::numeric_limits<float>::quiet_NaN();
    }

private:
    [[nodiscard]] double meanSquare(const Complex* b, double scale) const
    {
        double sum = 0;
        std::size_t count = 0;
        for (std::size_t row = 0; row < m_used.size(); ++row) {
            sum += m_used[row] != 0 ? squaredModulus(b[row] * scale) : 0;
            count += m_used[row];
        }
        return sum / static_cast<double>(count);
    }

    void raiseToOutput(const Complex* b, std::span<float> cells) const
    {
        // Scaling is needed only where the squares left the range of a double.
        double scale = 1;
        double mean = meanSquare(b, scale);
        if (mean < 1e-200 || mean > 1e200) {
            scale = mean < 1 ? 0x1p600 : 0x1p-600;
            mean = meanSquare(b, scale);
        }
        if (mean == 0)
            return;
        const double weight = 1 / mean;
        for (std::size_t row = 0; row < cells.size(); ++row) {
            const auto error =
                std::sqrt(static_cast<float>(squaredModulus((b[row] - m_product[row]) * scale) * weight));
            cells[row] =
                std::isnan(error) ? std::numeric_limits<float>::infinity() : std::max(cells[row], error);
        }
    }

    const PageBlock& m_block;
    const Fit& m_fit;
    std::vector<std::uint8_t> m_included;
    std::vector<std::uint8_t> m_used;
    std::vector<Complex> m_measured;
    std::vector<Complex> m_product;
};

} // namespace

Buffer<float> cellErrors(const Batch& batch, const Fit& fit, const Progress& progress)
{
    const Shape shape = batch.shape;
    Buffer<float> cells(shape.pages * shape.rows);
    const std::size_t productsPerPage = shape.rows * shape.columns * shape.outputs;
    const std::size_t pagesPerBlock = std::max(threadCount(), (std::size_t{1} << 24) / productsPerPage);
    forEachBlock(batch, pagesPerBlock, "Mapping the errors", progress, [&](const PageBlock& block) {
        parallelFor(block.shape.pages, 32768 / productsPerPage, [&](std::size_t begin, std::size_t end) {
            PageErrors errors(block, fit);
            for (std::size_t page = begin; page < end; ++page)
                errors.fill(page, std::span(cells).subspan((block.first + page) * shape.rows, shape.rows));
        });
    });
    return cells;
}

} // namespace pagefit
