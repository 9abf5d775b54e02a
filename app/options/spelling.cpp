#include "app/options/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pagefit {
namespace {

/// The letters to insert, delete or replace.
std::size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> costs(to.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t at = 1; at <= to.size(); ++at)
            diagonal = std::exchange(costs[at], std::min({costs[at] + 1, costs[at - 1] + 1,
                                                          diagonal + (letter == to[at - 1] ? 0 : 1)}));
    }
    return costs.back();
}

} // namespace

std::string spellingHint(std::string_view typed, const std::vector<std::string>& names)
{
    const auto distance = [typed](const std::string& name) {
        return name.starts_with(typed) ? 0 : editDistance(typed, name);
    };
    const auto nearest = std::ranges::min_element(names, {}, distance);
    return typed.size() > 3 && nearest != names.end() && distance(*nearest) <= 2
               ? " Did you mean " + *nearest + '?'
               : "";
}

} // namespace pagefit
