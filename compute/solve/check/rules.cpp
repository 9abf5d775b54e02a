#include "compute/solve/check/searcher.h"

#include "compute/base/student.h"

#include <cmath>

namespace pagefit {

SearchRules searchRules(Shape shape)
{
    const double odds = 20 * static_cast<double>(shape.pages * shape.rows * shape.outputs);
    SearchRules rules;
    rules.cutoff = 1.9 + 1.75 / std::pow(static_cast<double>(shape.outputs), 0.8);
    rules.limits.assign(2 * (shape.rows + 1), HUGE_VAL);
    const std::span real = std::span(rules.limits).subspan(shape.rows + 1);
    for (std::size_t index = 1; index <= shape.rows; ++index) {
        const auto freedom = static_cast<double>(index);
        rules.limits[index] = freedom * std::expm1(std::log(odds) / freedom);
        // Quantiles are slow, and hardly fall from here on. Keeping the last errs towards fewer marks.
        if (index > 512 && index % 512 != 0) {
            real[index] = real[index - 1];
            continue;
        }
        const double limit = studentLimit(freedom, 0.5 / odds);
        real[index] = limit * limit;
    }
    return rules;
}

} // namespace pagefit
