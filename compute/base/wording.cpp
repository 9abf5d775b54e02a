#include "compute/base/wording.h"

#include <fmt/format.h>

namespace pagefit {

std::string grouped(std::size_t number)
{
    return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::size_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string asPercent(double fraction)
{
    return fraction < 10 ? fmt::format("{:.3g}%", 100 * fraction) : fmt::format("{:.0f}%", 100 * fraction);
}

std::string listed(const std::vector<std::string>& items)
{
    std::string text;
    for (std::size_t index = 0; index < items.size(); ++index)
        text.append(index == 0 ? "" : index + 1 == items.size() ? " and " : ", ").append(items[index]);
    return text;
}

} // namespace pagefit
