#include "io/files/text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace pagefit {
namespace {

/// Whether a number that was read as zero or infinity was written as neither.
bool isOutOfRange(std::string_view number)
{
    const std::string_view digits = number.substr(0, number.find_first_of("eE"));
    return digits.find_first_of("123456789") != std::string_view::npos;
}

} // namespace

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

std::string lettersOf(std::string_view text)
{
    std::string letters = lowerCase(text);
    std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
    return letters;
}

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words)
{
    return std::ranges::find(words, word) != words.end();
}

std::vector<std::string_view> splitAt(std::string_view text, char separator)
{
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        pieces.push_back(trimmed(text.substr(start, end - start)));
        start = end + 1;
    }
    return pieces;
}

std::optional<double> takeNumber(std::string_view& text, char decimalMark)
{
    const char* const begin = text.data() + (text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    const char* const end = text.data() + text.size();
    double value = 0;
    const auto [stop, error] = fast_float::from_chars_advanced(
        begin, end, value, fast_float::parse_options(fast_float::chars_format::general, decimalMark));
    if (error != std::errc() || ((value == 0 || std::isinf(value)) && isOutOfRange({begin, stop})))
        return std::nullopt;
    text = {stop, end};
    return value;
}

std::optional<double> parseNumber(std::string_view text)
{
    const auto value = takeNumber(text);
    return text.empty() ? value : std::nullopt;
}

std::optional<std::size_t> parseCount(std::string_view text)
{
    std::size_t count = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || stop != text.data() + text.size())
        return std::nullopt;
    return count;
}

} // namespace pagefit
