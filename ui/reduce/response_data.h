#pragma once

#include "compute/response/response.h"
#include "ui/reduce/page_axis.h"

namespace pagefit {

/// What a plot of responses draws: the X of a fit, which is too large to copy, or any other response.
struct ResponseData {
    std::shared_ptr<const PageAxis> axis;
    std::vector<Channel> inputs;
    std::vector<Channel> outputs;
    /// One of these two is set.
    std::shared_ptr<const Fit> fit = {};
    std::shared_ptr<const Response> response = {};

    [[nodiscard]] Complex value(std::size_t page, std::size_t input, std::size_t output) const;
    /// Of the 95% disc; NaN where there is none.
    [[nodiscard]] double radius(std::size_t page, std::size_t input, std::size_t output) const;
    [[nodiscard]] std::span<const std::uint8_t> excited() const;
    [[nodiscard]] bool hasBands() const;
};

[[nodiscard]] ResponseData responseData(Response response, std::shared_ptr<const PageAxis> axis);

/// A batch with the response's frequencies and channels, and no rows.
[[nodiscard]] Batch describeResponse(const Response& response);

/// As hertzIn(), but 0 for an axis that is no frequency.
[[nodiscard]] double hertzPerUnit(const Channel& axis);

} // namespace pagefit
