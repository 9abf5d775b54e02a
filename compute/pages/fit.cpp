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
    return !options.excludedRows.contains(row) && weight(page, row) != 0 &&
           !(rejecting && outlier[page * shape.rows + row] != 0);
}

std::size_t Fit::rowsUsed(std::size_t page) const
{
    std::size_t used = shape.rows - options.excludedRows.size();
    if (options.outliers == OutlierMode::Reject && !outlier.empty())
        for (const std::uint8_t mark : std::span(outlier).subspan(page * shape.rows, shape.rows))
            used -= mark;
    for (std::size_t row = 0; row < shape.rows && !rowWeights.empty(); ++row)
        used -= weight(page, row) == 0 && !options.excludedRows.contains(row) ? 1 : 0;
    return used;
}

Fit makeFit(Shape shape)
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
    fit.columnNorm.resize(shape.pages * shape.columns);
    fit.dominantRow.resize(shape.pages);
    return fit;
}

} // namespace pagefit
