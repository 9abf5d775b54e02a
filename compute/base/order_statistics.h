#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace pagefit {

/// NaN where there are no values. None may be NaN.
template <class T>
[[nodiscard]] double medianOf(std::vector<T> values)
{
    if (values.empty())
        return NAN;
    const auto upper = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), upper, values.end());
    if (values.size() % 2 == 1)
        return *upper;
    return 0.5 * *upper + 0.5 * *std::max_element(values.begin(), upper);
}

} // namespace pagefit
