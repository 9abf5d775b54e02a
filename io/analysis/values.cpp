#include "io/analysis/values.h"

#include "compute/base/errors.h"
#include "compute/base/platform.h"
#include "io/files/limits.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

[[noreturn]] void refuseValue(std::string_view text, std::string_view wanted)
{
    throw InputError(fmt::format("'{}' is not {}.", text, wanted));
}

} // namespace

std::vector<std::string> parseList(const std::string& text)
{
    std::vector<std::string> names(1);
    char closing = '\0';
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (closing == '\0' && letter == ',') {
            names.emplace_back();
            continue;
        }
        names.back() += letter;
        if (closing != '\0')
            closing = letter == closing ? '\0' : closing;
        else if (letter == '[' || letter == '(')
            closing = letter == '[' ? ']' : ')';
        else if (letter == '\'' && at > 0 && text[at - 1] == '/')
            closing = letter;
    }
    for (std::string& name : names) {
        name = std::string(trimmed(name));
        if (name.empty())
            refuseValue(text, "a list with one comma between items");
    }
    return names;
}

double parseReal(std::string_view text)
{
    const std::optional<double> value = parseNumber(text);
    if (!value || !std::isfinite(*value))
        refuseValue(text, "a number such as 0.5 or 2e-6");
    return *value;
}

std::size_t parseWhole(const std::string& text, std::size_t least)
{
    const std::optional<std::size_t> value = parseCount(text);
    if (!value || *value < least)
        refuseValue(text, fmt::format("a whole number from {} on", least));
    return *value;
}

std::vector<NumberRange> parseRanges(const std::string& text)
{
    std::vector<NumberRange> ranges;
    for (const std::string_view part : splitAt(text, ',')) {
        const std::vector<std::string_view> ends = splitAt(part, '-');
        const NumberRange range{parseCount(ends.front()).value_or(0), parseCount(ends.back()).value_or(0)};
        if (ends.size() > 2 || range.first == 0 || range.last < range.first)
            refuseValue(text, "a list such as 1,5-7, counted from 1");
        ranges.push_back(range);
    }
    return ranges;
}

std::string rangesText(const std::vector<NumberRange>& ranges)
{
    std::string text;
    for (const auto& [first, last] : ranges)
        text += (text.empty() ? "" : ", ") + std::to_string(first) +
                (last == first ? "" : '-' + std::to_string(last));
    return text;
}

Band parseBand(const std::string& text)
{
    const std::vector<std::string_view> ends = splitAt(text, ':');
    if (ends.size() != 2 || parseReal(ends[0]) > parseReal(ends[1]))
        refuseValue(text, "a range such as 20:800, with the low end first");
    return {parseReal(ends[0]), parseReal(ends[1])};
}

std::set<std::size_t> parseRows(const std::string& text)
{
    std::set<std::size_t> rows;
    for (const NumberRange& range : parseRanges(text)) {
        if (range.last > maxRows)
            throw InputError(
                fmt::format("there is no row {}: a page has at most {} rows.", range.last, maxRows));
        for (std::size_t row = range.first - 1; row < range.last; ++row)
            rows.insert(rows.end(), row);
    }
    return rows;
}

PoleGuess parsePole(const std::string& text)
{
    const std::size_t colon = text.find(':');
    PoleGuess pole{parseReal(text.substr(0, colon))};
    if (colon != std::string::npos)
        pole.damping = parseReal(text.substr(colon + 1));
    if (pole.frequency < 0 || std::abs(pole.damping) > 1)
        refuseValue(text, "a pole: hertz and a damping ratio from -1 to 1, such as 120:0.02");
    return pole;
}

std::size_t parseBytes(const std::string& text)
{
    const std::string lower = lowerCase(text);
    const std::size_t unitStart = std::min(lower.find_first_not_of("0123456789."), lower.size());
    const std::string_view unit = trimmed(std::string_view(lower).substr(unitStart));
    double bytes = parseNumber(lower.substr(0, unitStart)).value_or(0);
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if ((unit == prefix || unit == prefix + "b" || unit == prefix + "ib") && bytes >= 1 && bytes < 0x1p63)
            return static_cast<std::size_t>(bytes);
        bytes *= 1024;
    }
    refuseValue(text, "a size such as 512M or 4G");
}

Shape parseShape(const std::string& text)
{
    // The summary prints a shape with this sign, and users paste it.
    constexpr std::string_view times = "×";
    std::string plain = lowerCase(text);
    for (std::size_t at = plain.find(times); at != std::string::npos; at = plain.find(times))
        plain.replace(at, times.size(), 1, 'x');
    std::vector<std::size_t> sizes;
    for (const std::string_view part : splitAt(plain, 'x'))
        sizes.push_back(parseCount(part).value_or(0));
    if (sizes.size() != 4 || std::ranges::count(sizes, 0) > 0)
        refuseValue(text, "a shape such as 60x2x2x60001: rows, columns of A, columns of B, pages");
    return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

void requireFeasible(Shape shape, bool toeplitz)
{
    if (shape.rows > maxRows || shape.outputs > maxColumns || (!toeplitz && shape.columns > maxColumns))
        throw InputError(fmt::format("{} is too large: a page has at most {} rows and {} columns.",
                                     shapeText(shape), maxRows, maxColumns));
    if (toeplitz && shape.columns != shape.rows)
        throw InputError(shapeText(shape) +
                         " is not square, as Toeplitz pages are. Give a shape such as 64x64x1x1000.");
    const std::size_t pageBytes =
        sizeof(Complex) *
        (shape.rows * ((toeplitz ? 1 : shape.columns) + shape.outputs) + shape.columns * shape.outputs);
    if (shape.pages > allowedMemory() / pageBytes)
        throw InputError(fmt::format("{} needs more than this machine's {} of memory. Take fewer pages.",
                                     shapeText(shape), bytesText(allowedMemory())));
}

} // namespace pagefit
