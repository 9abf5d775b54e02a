#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace pagefit {

/// Finds, among the names in a file, those that belong with a channel: t2 with u2, DG1_time with DG1_speed,
/// and run3.fs with run3.force. A search takes no longer for many names than for few.
class NameIndex {
public:
    /// Names are numbered as they are added.
    void add(std::string name);

    /// The numbers of those that suit, the nearest first: by their struct or group, then by the words and
    /// numbers that they share, then by their start. Of very many that are equally near, only the first.
    [[nodiscard]] std::vector<std::size_t> nearest(std::string_view name,
                                                   const std::function<bool(std::size_t)>& suits) const;

private:
    struct Entry {
        std::string name;
        std::vector<std::string> keys;
    };

    std::vector<Entry> m_entries;
    std::map<std::string, std::vector<std::size_t>> m_holders; ///< of each key
};

} // namespace pagefit
