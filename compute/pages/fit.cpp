#include "compute/pages/fit.h"

#include <algorithm>
#include <cmath>

namespace pagefit {

double Fit::digits(std::size_t page) const
{
    // Adding zero turns -0 into 0.
    return std::clamp(-std::log10(errorBound[page]), 0.0, 16.0) + 0.0;
}

bool Fit::usesRow(std::size_t page, std::size_t row) const
{
    const bool rejecting = options.outliers == OutlierMode::Reject && !outlier.empty();
    return !options.excludedRows.contains(row) && !(rejecting && outlier[page * shape.rows + row] != 0);
}

std::size_t Fit::rowsUsed(std::size_t page) const
{
    std::size_t used = shape.rows - options.excludedRows.size();
    if (options.outliers == OutlierMode::Reject && !outlier.empty())
        for (const std::uint8_t mark : std::span(outlier).subspan(page * shape.rows, shape.rows))
            used -= mark;
    return used;
}

Fit makeFit(Shape shape, bool toeplitz)
{
    Fit fit;
    fit.shape = shape;
    fit.x.resize(shape.pages * shape.columns * shape.outputs);
    fit.standardError.resize(fit.x.size());
    fit.relres.resize(shape.pages * shape.outputs);
    fit.cond.resize(shape.pages);
    fit.backwardError.resize(shape.pages);
    fit.errorBound.resize(shape.pages);
    fit.rank.resize(shape.pages);
    fit.status.resize(shape.pages);
    fit.columnNorm.resize(shape.pages * (toeplitz ? 1 : shape.columns));
    fit.dominantRow.resize(shape.pages);
    return fit;
}

Complex fitted(const Batch& batch, const Fit& fit, std::size_t page, std::size_t row, std::size_t output)
{
    Complex sum;
    for (std::size_t column = 0; column < batch.shape.columns; ++column)
        sum += batch.input(page, row, column) * fit.x[fit.entry(page, column, output)];
    return sum;
}

} // namespace pagefit
