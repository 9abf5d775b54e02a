#pragma once

#include "compute/pages/shape.h"

/// Multiply-adds that a page costs, roughly. For sizing blocks and launches, and choosing a processor.
namespace pagefit {

[[nodiscard]] inline double fitWork(Shape shape)
{
    const auto m = static_cast<double>(shape.rows);
    const auto n = static_cast<double>(shape.columns);
    const auto k = static_cast<double>(shape.outputs);
    return m * (4 * n * n + 12 * n * k + 8 * (n + k)) + 2 * n * n * n + 1000;
}

[[nodiscard]] inline double searchWork(Shape shape)
{
    return 6 * fitWork(shape) + 200 * static_cast<double>(shape.rows * (shape.outputs + 1));
}

} // namespace pagefit
