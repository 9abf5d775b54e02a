#pragma once

#include <algorithm>
#include <cmath>
#include <span>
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

/// About the mean.
[[nodiscard]] inline double varianceOf(std::span<const double> values)
{
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
        sum += value - values.front();
        squares += (value - values.front()) * (value - values.front());
    }
    const auto count = static_cast<double>(values.size());
    return (squares - sum * sum / count) / count;
}

[[nodiscard]] inline double shareOf(std::size_t part, std::size_t whole)
{
    return static_cast<double>(part) / static_cast<double>(whole);
}

/// All indices below `count` or, of more than `most`, one from each of that many equal stretches, at a place
/// that no periodic pattern in the data can follow.
[[nodiscard]] inline std::vector<std::size_t> spreadIndices(std::size_t count, std::size_t most)
{
    std::vector<std::size_t> indices(std::min(count, most));
    for (std::size_t index = 0; index < indices.size(); ++index) {
        const std::size_t first = index * count / indices.size();
        const std::size_t end = (index + 1) * count / indices.size();
        indices[index] = first + (index * 0x9e3779b97f4a7c15 >> 40) % (end - first);
    }
    return indices;
}

} // namespace pagefit
