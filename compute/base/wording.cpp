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

std::string bytesText(std::uint64_t bytes)
{
    auto value = static_cast<double>(bytes);
    const char* unit = "bytes";
    for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
        if (value < 1024)
            break;
        value /= 1024;
        unit = larger;
    }
    return fmt::format("{:.{}f} {}", value, value < 10 && bytes >= 1024 ? 1 : 0, unit);
}

std::string listed(const std::vector<std::string>& items)
{
    std::string text;
    for (std::size_t index = 0; index < items.size(); ++index)
        text.append(index == 0 ? "" : index + 1 == items.size() ? " and " : ", ").append(items[index]);
    return text;
}

std::string firstFew(std::size_t count, const std::function<std::string(std::size_t)>& item)
{
    constexpr std::size_t most = 8;
    std::vector<std::string> items;
    for (std::size_t index = 0; index < (count > most ? most - 1 : count); ++index)
        items.push_back(item(index));
    if (count > most)
        items.push_back(grouped(count - most + 1) + " more");
    return listed(items);
}

std::string numbersText(const std::set<std::size_t>& indices, std::string_view between)
{
    std::string text;
    for (const std::size_t index : indices) {
        const bool continues = index > 0 && indices.contains(index - 1);
        if (!continues || !indices.contains(index + 1))
            text.append(continues ? "-" : text.empty() ? "" : between).append(std::to_string(index + 1));
    }
    return text;
}

} // namespace pagefit
