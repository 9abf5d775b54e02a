#pragma once

#include <cstdint>
#include <functional>
#include <set>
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
/// "230 MiB"
[[nodiscard]] std::string bytesText(std::uint64_t bytes);
/// "a", "a and b", "a, b and c"
[[nodiscard]] std::string listed(const std::vector<std::string>& items);
/// The same for `count` items, but of many only the first few: "a, b, c, d and 7 more"
[[nodiscard]] std::string firstFew(std::size_t count, const std::function<std::string(std::size_t)>& item);
/// "1,5-7" for the indices 0, 4, 5 and 6
[[nodiscard]] std::string numbersText(const std::set<std::size_t>& indices, std::string_view between = ",");

} // namespace pagefit
