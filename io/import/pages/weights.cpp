#include "io/import/pages/weights.h"

#include "compute/base/errors.h"
#include "io/import/pages/plan.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {

std::vector<double> readWeights(const Source& source, const ArrayAsPages& weights,
                                const std::vector<PageRange>& chosen)
{
    const std::size_t rows = weights.count(AxisRole::Row);
    const bool shared = weights.count(AxisRole::Page) == 1;
    const std::vector<PageRange> ranges = shared ? std::vector{PageRange{0, 1}} : chosen;
    const std::size_t step = (std::size_t{1} << 18) / rows + 1;
    std::vector<double> values;
    Buffer<Complex> stored;
    for (const PageRange range : ranges)
        for (std::size_t first = range.first; first < range.end(); first += step) {
            stored.resize(std::min(step, range.end() - first) * rows);
            copyPages({weights}, {first, stored.size() / rows}, stored.data(),
                      [](std::size_t /*elements*/) {});
            for (std::size_t index = 0; index < stored.size(); ++index) {
                const Complex value = stored[index];
                if (!std::isfinite(value.real()) || value.real() < 0 || value.imag() != 0)
                    throw InputError(
                        fmt::format("{}: the weight in {} of row {}{} is {}. Each must be a finite real "
                                    "number, and 0 or more.",
                                    filesText(source), weights.array->info.name, index % rows + 1,
                                    shared ? "" : fmt::format(" on page {}", first + index / rows + 1),
                                    value.imag() != 0 ? "complex" : fmt::format("{}", value.real())));
                values.push_back(value.real());
            }
        }
    if (std::ranges::max(values) == 0)
        throw InputError(fmt::format("{}: all weights in {} are 0, which leaves nothing to fit.",
                                     filesText(source), weights.array->info.name));
    return values;
}

} // namespace pagefit
