#include "io/import/conditions.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/response/units.h"
#include "io/files/paths.h"
#include "io/source/array_names.h"
#include "io/source/condition_names.h"

#include <fmt/core.h>

#include <chrono>
#include <numeric>

namespace pagefit {
namespace {

struct StatedNumber {
    double value = 0;
    std::string unit;
};

/// Nine in ten of its values lie within 5% of the middle one.
std::optional<double> steadyValueOf(std::vector<double> values)
{
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    const double middle = medianOf(values);
    const auto steady = std::ranges::count_if(
        values, [&](double value) { return std::abs(value - middle) <= 0.05 * std::abs(middle); });
    return !values.empty() && 10 * steady >= 9 * std::ssize(values) ? std::optional(middle) : std::nullopt;
}

std::string_view leafOf(std::string_view name)
{
    return lastNamePart(name.substr(0, name.find_last_not_of(" :=") + 1));
}

/// "Hz" for "speed (Hz)" and for "speed_hz".
std::string unitInName(std::string_view name)
{
    const std::size_t open = name.find_first_of("([");
    if (open != std::string_view::npos)
        return std::string(name.substr(open + 1, name.find_first_of(")]", open) - open - 1));
    return lettersOf(name).ends_with("hz") ? "Hz" : "";
}

std::vector<StatedNumber> statedNumbers(const Source& source,
                                        const std::function<bool(std::string_view)>& isMeant,
                                        std::span<const Array* const> signals = {})
{
    std::vector<StatedNumber> numbers;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        if (info.complex || !(isMeant(info.name) || isMeant(info.label)) ||
            std::ranges::count(signals, array.get()) > 0)
            continue;
        std::vector<double> values(info.size());
        array->readReal(0, values);
        array->finishReading();
        if (const auto value = steadyValueOf(std::move(values)))
            numbers.push_back({*value, info.unit.empty() ? unitInName(leafOf(info.name)) : info.unit});
    }
    for (const SkippedItem& item : source.skipped)
        if (item.texts.size() == 1 && isMeant(item.name))
            if (std::string_view text = item.texts.front(); const auto value = takeNumber(text))
                if (std::isfinite(*value) && !text.starts_with(','))
                    numbers.push_back(
                        {*value, text.empty() ? unitInName(leafOf(item.name)) : std::string(trimmed(text))});
    return numbers;
}

auto isCalled(const std::string& typed)
{
    return [word = lowerCase(typed)](std::string_view name) {
        return lowerCase(name) == word || lowerCase(leafOf(name)) == word;
    };
}

std::string fileStemOf(const Source& source)
{
    return source.files.empty() ? "" : lowerCase(pathText(source.files.front().stem()));
}

/// 6000 for "run_6000rpm" and for "rpm_6000".
std::optional<double> numberBeside(std::string_view stem, const std::string& word)
{
    const std::size_t at = stem.find(lowerCase(word));
    if (at == std::string_view::npos)
        return std::nullopt;
    std::string_view before = stem.substr(0, at);
    std::string_view after = stem.substr(at + word.size());
    const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
    // A number that touches the word wins over one beyond a separator.
    for (int gap = 0; gap < 2; ++gap) {
        if (!before.empty() && isDigit(before.back()))
            return parseNumber(before.substr(before.find_last_not_of("0123456789.") + 1));
        if (!after.empty() && isDigit(after.front()))
            return takeNumber(after);
        before.remove_suffix(
            !before.empty() && std::string_view("_- ").find(before.back()) != std::string_view::npos ? 1 : 0);
        after.remove_prefix(after.find_first_of("_- =") == 0 ? 1 : 0);
    }
    return std::nullopt;
}

/// Year first, with or without separators, since 01/02 may be either of two days.
std::string dateIn(std::string_view text)
{
    const auto digitsAt = [&](std::size_t& at, std::size_t count,
                              std::string_view lead) -> std::optional<unsigned> {
        at += at < text.size() && lead.find(text[at]) != std::string_view::npos ? 1 : 0;
        const auto number = at + count <= text.size() ? parseCount(text.substr(at, count)) : std::nullopt;
        at += count;
        return number ? std::optional(static_cast<unsigned>(*number)) : std::nullopt;
    };
    for (std::size_t start = 0; start + 8 <= text.size(); ++start) {
        std::size_t at = start;
        const unsigned year = digitsAt(at, 4, "").value_or(0);
        const unsigned month = digitsAt(at, 2, "-/_.").value_or(0);
        const unsigned day = digitsAt(at, 2, "-/_.").value_or(0);
        if (year < 1970 || year > 2199 || (start > 0 && parseCount(text.substr(start - 1, 1))) ||
            !(std::chrono::year(static_cast<int>(year)) / std::chrono::month(month) / std::chrono::day(day))
                 .ok())
            continue;
        const unsigned hour = digitsAt(at, 2, "Tt _").value_or(24);
        const unsigned minute = digitsAt(at, 2, ":-").value_or(60);
        return fmt::format("{}-{:02}-{:02}", year, month, day) +
               (hour < 24 && minute < 60 ? fmt::format(" {:02}:{:02}", hour, minute) : "");
    }
    return {};
}

} // namespace

std::optional<double> statedValue(const Source& source, const std::string& name)
{
    std::vector<double> values;
    for (const StatedNumber& number : statedNumbers(source, isCalled(name)))
        values.push_back(number.value);
    return values.empty() ? numberBeside(fileStemOf(source), name) : steadyValueOf(std::move(values));
}

std::optional<double> statedSpeed(const Source& source, const std::string& typed,
                                  std::span<const Array* const> signals)
{
    if (const std::optional<double> number = parseNumber(typed))
        return number;
    std::vector<double> speeds;
    for (const auto& [value, unit] :
         typed.empty() ? statedNumbers(
                             source, [](std::string_view name) { return namesSpeed(leafOf(name)); }, signals)
                       : statedNumbers(source, isCalled(typed)))
        if (unit.empty() || isAmong(lowerCase(unit), {"rpm", "1/min", "u/min", "r/min", "rev/min", "min-1"}))
            speeds.push_back(value);
        else if (const std::optional<double> hertz = hertzIn(unit))
            speeds.push_back(60 * *hertz * value);
    if (speeds.empty() && typed.empty())
        return source.files.size() == 1 ? numberBeside(fileStemOf(source), "rpm") : std::nullopt;
    const std::optional<double> speed = steadyValueOf(std::move(speeds));
    if (!speed && !typed.empty())
        throw InputError(fmt::format("{}: no value or steady channel named '{}' gives a speed of rotation.",
                                     filesText(source), typed),
                         {{"Give the speed in rpm", {{"speed"}}}});
    return speed;
}

std::string statedDate(const Source& source)
{
    for (const SkippedItem& item : source.skipped)
        if (item.texts.size() == 1 && namesDate(leafOf(item.name)))
            if (std::string date = dateIn(item.texts.front()); !date.empty())
                return date;
    return dateIn(fileStemOf(source));
}

} // namespace pagefit
