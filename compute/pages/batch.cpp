#include "compute/pages/batch.h"

#include "compute/pages/page_block.h"

#include <fmt/core.h>

#include <numeric>

namespace pagefit {

Complex Batch::input(std::size_t page, std::size_t row, std::size_t column) const
{
    return wholeBlock(*this).input(page, row, column);
}

Complex Batch::measured(std::size_t page, std::size_t row, std::size_t output) const
{
    return wholeBlock(*this).b(page, row, output);
}

Batch describeBatch(Shape shape, bool toeplitz)
{
    Batch batch;
    batch.shape = shape;
    batch.toeplitz = toeplitz;
    batch.pageNumbers.resize(shape.pages);
    std::iota(batch.pageNumbers.begin(), batch.pageNumbers.end(), 1);
    batch.axis.assign(batch.pageNumbers.begin(), batch.pageNumbers.end());
    batch.axisChannel.name = "page";
    for (std::size_t column = 1; column <= shape.columns; ++column)
        batch.inputs.push_back({fmt::format("A{}", column), {}});
    for (std::size_t output = 1; output <= shape.outputs; ++output)
        batch.outputs.push_back({fmt::format("B{}", output), {}});
    return batch;
}

Batch makeBatch(Shape shape, bool toeplitz)
{
    Batch batch = describeBatch(shape, toeplitz);
    batch.a.resize(shape.pages * batch.aPerPage());
    batch.b.resize(shape.pages * batch.bPerPage());
    return batch;
}

std::string shapeText(Shape shape)
{
    return fmt::format("{}×{}×{}×{}", shape.rows, shape.columns, shape.outputs, shape.pages);
}

std::string responseUnit(const Channel& input, const Channel& output)
{
    if (input.unit.empty() || output.unit.empty() || input.unit == output.unit)
        return {};
    const auto bracketed = [](const std::string& unit) {
        return unit.find_first_of("/* ") == std::string::npos ? unit : '(' + unit + ')';
    };
    return bracketed(output.unit) + '/' + bracketed(input.unit);
}

} // namespace pagefit
