#include "io/formats/csv/dates.h"

#include "io/files/text.h"

#include <cmath>

namespace pagefit {

std::optional<double> ClockCells::next(std::string_view cell)
{
    constexpr std::int64_t second = 1'000'000'000;
    constexpr std::int64_t day = 86400 * second;
    const std::size_t colon = cell.find(':');
    if (colon == std::string_view::npos)
        return std::nullopt;
    const std::size_t start = cell.substr(0, colon).find_last_not_of("0123456789") + 1;
    const std::string_view date = cell.substr(0, start);
    const std::string_view time = cell.substr(start, cell.find_first_not_of("0123456789:.,", start) - start);
    const std::string suffix = lowerCase(trimmed(cell.substr(start + time.size())));
    std::vector<std::string_view> fields = splitAt(time, ':');
    // Without a fraction, two fields may be hours and minutes.
    if (fields.size() == 2 && time.find_first_of(".,") != std::string_view::npos)
        fields.insert(fields.begin(), "0");
    if (fields.size() != 3 || (!date.empty() && date.find_first_of("0123456789") == std::string_view::npos))
        return std::nullopt;
    const auto hours = parseCount(fields[0]);
    const auto minutes = parseCount(fields[1]);
    const auto seconds = takeNumber(fields[2], time.find(',') == std::string_view::npos ? '.' : ',');
    if (!hours || !minutes || !seconds || !fields[2].empty() || *hours > 9999 || *minutes > 59 ||
        *seconds >= 61 || m_days > 9999)
        return std::nullopt;
    const std::size_t hour = suffix.starts_with("am")   ? *hours % 12
                             : suffix.starts_with("pm") ? *hours % 12 + 12
                                                        : *hours;
    const std::int64_t ofDay =
        static_cast<std::int64_t>(3600 * hour + 60 * *minutes) * second + std::llround(*seconds * 1e9);
    if (m_first && (date != m_date || (date.empty() && ofDay < m_last - day / 2)))
        ++m_days;
    m_first = m_first.value_or(ofDay);
    m_date = date;
    m_last = ofDay;
    return static_cast<double>(m_days * day + ofDay - *m_first) / 1e9;
}

} // namespace pagefit
