#include "compute/pages/row_origin.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {

std::string describeRowOrigin(const Batch& batch, std::size_t row)
{
    if (batch.rowOrigins.empty())
        return {};
    const auto [run, start, end] = batch.rowOrigins[row];
    // Three digits of the segment's length tell rows apart, however late the clock starts.
    const double perSecond = std::pow(10, 2 - std::floor(std::log10(end - start)));
    const auto rounded = [&](double seconds) {
        return std::isfinite(perSecond) ? std::round(seconds * perSecond) / perSecond + 0.0 : seconds;
    };
    return fmt::format("run {}, {:.15g} to {:.15g} s", run + 1, rounded(start), rounded(end));
}

} // namespace pagefit
