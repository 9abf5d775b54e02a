#include "ui/reduce/response_data.h"

#include "compute/base/errors.h"
#include "compute/response/bands.h"

#include <algorithm>
#include <cmath>

namespace pagefit {

Complex ResponseData::value(std::size_t page, std::size_t input, std::size_t output) const
{
    return fit ? fit->x[fit->entry(page, input, output)] : response->x[response->entry(page, input, output)];
}

double ResponseData::radius(std::size_t page, std::size_t input, std::size_t output) const
{
    if (fit)
        return confidenceRadius(*fit, page, input, output);
    return response->radius.empty() ? std::nan("") : response->radius[response->entry(page, input, output)];
}

std::span<const std::uint8_t> ResponseData::excited() const
{
    return fit ? fit->excited : response->usable;
}

bool ResponseData::hasBands() const
{
    const auto finite = [](double error) { return std::isfinite(error); };
    return fit ? std::ranges::any_of(fit->standardError, finite)
               : std::ranges::any_of(response->radius, finite);
}

ResponseData responseData(Response response, std::shared_ptr<const PageAxis> axis)
{
    const auto kept = std::make_shared<const Response>(std::move(response));
    return {.axis = std::move(axis), .inputs = kept->inputs, .outputs = kept->outputs, .response = kept};
}

Batch describeResponse(const Response& response)
{
    Batch batch = describeBatch({0, response.inputs.size(), response.outputs.size(), response.hertz.size()});
    batch.axis = response.hertz;
    batch.hasAxis = true;
    batch.axisChannel = {"frequency", "Hz"};
    batch.inputs = response.inputs;
    batch.outputs = response.outputs;
    return batch;
}

double hertzPerUnit(const Channel& axis)
{
    try {
        return hertzIn(axis.unit);
    } catch (const InputError&) {
        return 0;
    }
}

} // namespace pagefit
