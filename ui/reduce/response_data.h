#pragma once

#include "compute/response/response.h"
#include "ui/reduce/page_axis.h"

#include <cmath>

namespace pagefit {

/// What a plot of responses draws.
struct ResponseData {
    std::shared_ptr<const PageAxis> axis;
    Response response;
    std::shared_ptr<const Fit> fit = {}; ///< where the response is the X of one

    [[nodiscard]] Complex value(std::size_t page, std::size_t input, std::size_t output) const
    {
        return response.x[response.entry(page, input, output)];
    }
    /// Of the 95% disc; NaN where there is none.
    [[nodiscard]] double radius(std::size_t page, std::size_t input, std::size_t output) const
    {
        return hasBands() ? response.radius[response.entry(page, input, output)] : std::nan("");
    }
    [[nodiscard]] std::span<const std::uint8_t> excited() const
    {
        return fit ? fit->excited : response.usable;
    }
    [[nodiscard]] bool hasBands() const { return !response.radius.empty(); }
};

} // namespace pagefit
