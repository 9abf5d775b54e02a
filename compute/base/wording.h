#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Numbers and lists as they stand in sentences.
namespace pagefit {

/// "60,001"
[[nodiscard]] std::string grouped(std::size_t number);
/// "1 page", "60,001 pages"
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);
/// "7.53%" for 0.0753
[[nodiscard]] std::string asPercent(double fraction);
/// "a", "a and b", "a, b and c"
[[nodiscard]] std::string listed(const std::vector<std::string>& items);

} // namespace pagefit
