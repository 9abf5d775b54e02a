#include "io/formats/text.h"

#include "compute/platform.h"

#include <algorithm>
#include <charconv>

namespace pagefit {
namespace {

template <class T>
std::optional<T> parseWhole(std::string_view text)
{
    T value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

} // namespace

std::string plainText(std::string_view stored)
{
    std::string text(stored);
    if (std::any_of(text.begin(), text.end(), [](unsigned char letter) { return letter > 127; })) {
        auto decoded = decodeText(stored, "UTF-8");
        if (!decoded)
            decoded = decodeText(stored, "WINDOWS-1252");
        text = decoded ? *decoded : decodeText(stored, "ISO-8859-1").value_or("");
    }
    std::replace_if(
        text.begin(), text.end(), [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
    return text;
}

std::string_view trimmed(std::string_view text)
{
    const auto blank = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
    while (!text.empty() && blank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && blank(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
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

std::optional<double> parseNumber(std::string_view text)
{
    if (text.size() > 1 && text[0] == '+' && text[1] != '-')
        text.remove_prefix(1);
    return parseWhole<double>(text);
}

std::optional<std::size_t> parseCount(std::string_view text)
{
    return parseWhole<std::size_t>(text);
}

} // namespace pagefit
