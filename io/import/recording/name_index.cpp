#include "io/import/recording/name_index.h"

#include "io/files/text.h"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

namespace pagefit {
namespace {

/// A key that more names share tells none of them from the others.
constexpr std::size_t mostNamesakes = 32;

/// Its words, its numbers and each scope that it lies in, sorted.
std::vector<std::string> keysOfName(std::string_view name)
{
    const auto kindOf = [](char letter) {
        return letter >= '0' && letter <= '9'                             ? 1
               : (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0 ? 2
                                                                          : 0;
    };
    const std::string lower = lowerCase(name);
    std::set<std::string> keys;
    for (std::size_t start = 0, end = 1; start < lower.size(); ++end) {
        if (end < lower.size() && kindOf(lower[start]) != 0 && kindOf(lower[end]) == kindOf(lower[start]))
            continue;
        if (kindOf(lower[start]) != 0)
            keys.insert(lower.substr(start, end - start));
        else if (lower[start] == '.' || lower[start] == '/')
            keys.insert(lower.substr(0, end));
        start = end;
    }
    return {keys.begin(), keys.end()};
}

} // namespace

void NameIndex::add(std::string name)
{
    std::vector<std::string> keys = keysOfName(name);
    for (const std::string& key : keys)
        m_holders[key].push_back(m_entries.size());
    m_entries.push_back({std::move(name), std::move(keys)});
}

std::vector<std::size_t> NameIndex::nearest(std::string_view name,
                                            const std::function<bool(std::size_t)>& suits) const
{
    if (m_entries.empty())
        return {};
    const std::vector<std::string> keys = keysOfName(name);
    std::set<std::size_t> found;
    for (const std::string& key : keys)
        if (const auto holders = m_holders.find(key); holders != m_holders.end())
            for (const std::size_t index :
                 std::span(holders->second).first(std::min(holders->second.size(), mostNamesakes)))
                if (suits(index))
                    found.insert(index);
    for (std::size_t index = 0; index < m_entries.size() && found.size() < mostNamesakes; ++index)
        if (suits(index))
            found.insert(index);

    using Nearness = std::tuple<std::size_t, std::ptrdiff_t, std::size_t>;
    std::multimap<Nearness, std::size_t, std::greater<>> ranked;
    for (const std::size_t index : found) {
        const Entry& entry = m_entries[index];
        const std::string_view start(name.begin(), std::ranges::mismatch(name, entry.name).in1);
        const auto shared = std::ranges::count_if(
            keys, [&](const std::string& key) { return std::ranges::binary_search(entry.keys, key); });
        ranked.emplace(Nearness(start.find_last_of("./") + 1, shared, start.size()), index);
    }
    std::vector<std::size_t> order;
    order.reserve(ranked.size());
    for (const auto& [nearness, index] : ranked)
        order.push_back(index);
    return order;
}

} // namespace pagefit
