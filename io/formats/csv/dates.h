#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagefit {

/// Turns the dates or times of day down a column into seconds since the first. Only differences matter, so a
/// date is never interpreted: 01/02 may be either, and a new date is the next day.
class ClockCells {
public:
    /// Takes "2020-01-02T10:59:59.001Z", "2.1.2020 10:59:59,001", "10:59:59 PM" and "59:59.5". Nothing for
    /// other text.
    [[nodiscard]] std::optional<double> next(std::string_view cell);

private:
    std::string m_date;
    std::optional<std::int64_t> m_first; ///< in nanoseconds, like the others
    std::int64_t m_last = 0;
    std::int64_t m_days = 0;
};

} // namespace pagefit
