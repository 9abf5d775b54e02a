#include "compute/pages/batch.h"

#include <fmt/core.h>

#include <numeric>

namespace pagefit {

Batch labelled(Pages pages)
{
    Batch batch{std::move(pages)};
    batch.pageNumbers.resize(batch.shape.pages);
    std::iota(batch.pageNumbers.begin(), batch.pageNumbers.end(), 1);
    batch.axis.assign(batch.pageNumbers.begin(), batch.pageNumbers.end());
    for (std::size_t column = 1; column <= batch.shape.columns; ++column)
        batch.inputs.push_back({fmt::format("A{}", column), {}});
    for (std::size_t output = 1; output <= batch.shape.outputs; ++output)
        batch.outputs.push_back({fmt::format("B{}", output), {}});
    batch.axisChannel.name = "page";
    return batch;
}

} // namespace pagefit
