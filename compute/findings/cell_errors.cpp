#include "compute/findings/cell_errors.h"

#include "compute/base/lanes.h"
#include "compute/base/parallel.h"
#include "compute/pages/page_block.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pagefit {
namespace {

/// Takes column × x from `rest`, with several complex numbers in each vector.
void subtractMultiple(const Complex* column, Complex x, std::span<Complex> rest)
{
    const LaneTag tag;
    const auto load = [&](const Complex* values) {
        return simd::LoadU(tag, reinterpret_cast<const double*>(values));
    };
    const auto real = simd::Set(tag, x.real());
    const auto imaginary = simd::OddEven(simd::Set(tag, x.imag()), simd::Set(tag, -x.imag()));
    std::size_t row = 0;
    for (; row + laneCount / 2 <= rest.size(); row += laneCount / 2) {
        const auto values = load(column + row);
        simd::StoreU(simd::NegMulAdd(simd::Shuffle01(values), imaginary,
                                     simd::NegMulAdd(values, real, load(&rest[row]))),
                     tag, reinterpret_cast<double*>(&rest[row]));
    }
    for (; row < rest.size(); ++row)
        rest[row] -= column[row] * x;
}

/// The squared moduli of a vector's worth of complex numbers, each times `scale` first.
Lanes squaredModuli(const Complex* values, Lanes scale)
{
    Lanes real(0.0);
    Lanes imaginary(0.0);
    simd::LoadInterleaved2(LaneTag(), reinterpret_cast<const double*>(values), real.raw, imaginary.raw);
    return mulAdd(real * scale, real * scale, (imaginary * scale) * (imaginary * scale));
}

/// Works out the cells of one page after another.
class PageErrors {
public:
    PageErrors(const PageBlock& block, const Fit& fit)
        : m_block(block), m_fit(fit), m_rows(fit.shape.rows),
          m_weights((m_rows + laneCount - 1) / laneCount * laneCount), m_greatest(m_weights.size()),
          m_rest(m_weights.size()), m_column(m_rows), m_cells(m_weights.size())
    {
    }

    void fill(std::size_t pageInBlock, std::span<float> cells)
    {
        const std::size_t page = m_block.first + pageInBlock;
        weigh(page);
        if (m_fit.status[page] == PageStatus::NonFinite) {
            for (std::size_t row = 0; row < m_rows; ++row)
                cells[row] = m_weights[row] != 0 && !m_block.isFinite(pageInBlock, row) ? HUGE_VALF : NAN;
            return;
        }
        std::ranges::fill(m_greatest, 0.0);
        for (std::size_t output = 0; output < m_fit.shape.outputs; ++output)
            raiseToOutput(pageInBlock, output);
        const simd::Rebind<float, LaneTag> floats;
        for (std::size_t row = 0; row < m_weights.size(); row += laneCount) {
            const Lanes square = choose(at(m_weights, row) > Lanes(0.0), at(m_greatest, row), Lanes(NAN));
            simd::StoreU(simd::Sqrt(simd::DemoteTo(floats, square.raw)), floats, &m_cells[row]);
        }
        std::copy_n(m_cells.begin(), m_rows, cells.begin());
    }

private:
    static Lanes at(const std::vector<double>& values, std::size_t row)
    {
        return Lanes(simd::LoadU(LaneTag(), &values[row]));
    }

    void weigh(std::size_t page)
    {
        const bool rejecting = m_fit.options.outliers == OutlierMode::Reject && !m_fit.outlier.empty();
        if (m_used > 0 && !rejecting && m_fit.rowWeights.size() <= m_rows)
            return;
        for (std::size_t row = 0; row < m_rows; ++row)
            m_weights[row] =
                rejecting && m_fit.outlier[page * m_rows + row] != 0 ? 0 : m_fit.weight(page, row);
        for (const std::size_t row : m_fit.options.excludedRows)
            m_weights[row] = 0;
        m_used =
            static_cast<double>(std::ranges::count_if(m_weights, [](double weight) { return weight != 0; }));
    }

    /// A column in complex doubles: where it lies, or else as a copy that lasts until the next call.
    const Complex* columnOf(const Matrices& side, std::size_t page, std::size_t column)
    {
        if (&side == &m_block.a && m_block.toeplitz) {
            for (std::size_t row = 0; row < m_rows; ++row)
                m_column[row] = m_block.input(page, row, column);
        } else if (side.element == Element::Complex128 && side.rowStep == sizeof(Complex)) {
            // The processor does not look beyond a short column, and memory would idle during the arithmetic.
            constexpr std::size_t perLine = 64 / sizeof(Complex);
            if (m_rows <= 256 && page + 2 < m_block.shape.pages)
                for (std::size_t row = 0; row < m_rows; row += perLine)
                    __builtin_prefetch(side.values(page + 2, column) + row);
            return side.values(page, column);
        } else {
            withElement(side.element, [this, step = side.rowStep,
                                       from = side.at(page, 0, column)]<class Stored>(Stored) mutable {
                for (Complex& value : m_column)
                    value = *reinterpret_cast<const Stored*>(std::exchange(from, from + step));
            });
        }
        return m_column.data();
    }

    /// Weighted, and 0 in a row that is left out, whatever that holds.
    [[nodiscard]] Lanes squaresOfRest(std::size_t row, double scale) const
    {
        const Lanes weight = at(m_weights, row);
        return choose(weight > Lanes(0.0), weight * squaredModuli(&m_rest[row], Lanes(scale)), Lanes(0.0));
    }

    [[nodiscard]] double meanSquareOfRest(double scale) const
    {
        Lanes sum(0.0);
        for (std::size_t row = 0; row < m_weights.size(); row += laneCount)
            sum = sum + squaresOfRest(row, scale);
        return simd::GetLane(simd::SumOfLanes(LaneTag(), sum.raw)) / m_used;
    }

    void raiseToOutput(std::size_t page, std::size_t output)
    {
        std::copy_n(columnOf(m_block.b, page, output), m_rows, m_rest.begin());
        // Scaling is needed only where the squares left the range of a double.
        double scale = 1;
        double mean = meanSquareOfRest(scale);
        if (mean < 1e-200 || mean > 1e200) {
            scale = mean < 1 ? 0x1p600 : 0x1p-600;
            mean = meanSquareOfRest(scale);
        }
        if (mean == 0)
            return;
        for (std::size_t column = 0; column < m_fit.shape.columns; ++column)
            subtractMultiple(columnOf(m_block.a, page, column),
                             m_fit.x[m_fit.entry(m_block.first + page, column, output)],
                             {m_rest.data(), m_rows});
        const Lanes perMean(1 / mean);
        for (std::size_t row = 0; row < m_weights.size(); row += laneCount) {
            const Lanes square = squaresOfRest(row, scale) * perMean;
            const Lanes known = choose(square >= Lanes(0.0), square, Lanes(HUGE_VAL));
            simd::StoreU(simd::Max(known.raw, at(m_greatest, row).raw), LaneTag(), &m_greatest[row]);
        }
    }

    const PageBlock& m_block;
    const Fit& m_fit;
    std::size_t m_rows;
    double m_used = 0; ///< rows
    // All but the column are padded to whole vectors, with rows of no weight.
    std::vector<double> m_weights;
    std::vector<double> m_greatest;
    std::vector<Complex> m_rest;
    std::vector<Complex> m_column;
    std::vector<float> m_cells;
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
