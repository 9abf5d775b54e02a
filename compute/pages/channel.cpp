#include "compute/pages/channel.h"

namespace pagefit {

std::string responseUnit(const Channel& input, const Channel& output)
{
    if (input.unit.empty() || output.unit.empty() || input.unit == output.unit)
        return {};
    const auto bracketed = [](const std::string& unit) {
        return unit.find_first_of("/* ") == std::string::npos ? unit : '(' + unit + ')';
    };
    return bracketed(output.unit) + '/' + bracketed(input.unit);
}

} // namespace pagefit
