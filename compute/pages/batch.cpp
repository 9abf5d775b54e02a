#include "compute/pages/batch.h"

#include "compute/base/side_by_side.h"

#include <boost/iterator/counting_iterator.hpp>
#include <fmt/core.h>

namespace pagefit {

Batch labelled(Pages pages)
{
    Batch batch{std::move(pages)};
    const boost::counting_iterator<std::int64_t, std::random_access_iterator_tag, std::ptrdiff_t> first(1);
    const auto end = first + static_cast<std::ptrdiff_t>(batch.shape.pages);
    // Another thread would take the memory from a heap of its own, and mostly fresh from the system.
    batch.pageNumbers.reserve(batch.shape.pages);
    // Counting is eight times as quick as other passes.
    sideBySide([&] { batch.axis.assign(first, end); }, [&] { batch.pageNumbers.assign(first, end); },
               batch.shape.pages / 8);
    for (std::size_t column = 1; column <= batch.shape.columns; ++column)
        batch.inputs.push_back({fmt::format("A{}", column), {}});
    for (std::size_t output = 1; output <= batch.shape.outputs; ++output)
        batch.outputs.push_back({fmt::format("B{}", output), {}});
    batch.axisChannel.name = "page";
    return batch;
}

} // namespace pagefit
