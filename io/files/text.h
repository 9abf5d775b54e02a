#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagefit {

/// Bytes whose encoding is not declared, as UTF-8. The text ends at a zero character, or after 2 GiB.
[[nodiscard]] std::string decodedText(std::string_view stored);

/// UTF-16 or UTF-32 as UTF-8, with a zero for each broken letter. Other bytes stay as they are. Where a
/// format declares the encoding, put its byte-order mark in front.
[[nodiscard]] std::string narrowText(std::string_view stored);

/// decodedText() as one line: control characters become spaces. openSource does this to every name, label and
/// unit.
[[nodiscard]] std::string plainText(std::string_view stored);

[[nodiscard]] inline std::string_view trimmed(std::string_view text)
{
    const auto blank = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
    while (!text.empty() && blank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && blank(text.back()))
        text.remove_suffix(1);
    return text;
}

/// Changes ASCII letters only.
[[nodiscard]] std::string lowerCase(std::string_view text);

/// "samplerate" for "Sample_Rate ="
[[nodiscard]] std::string lettersOf(std::string_view text);

[[nodiscard]] bool isAmong(std::string_view word, std::initializer_list<std::string_view> words);

/// As people sort: run2 before run10.
[[nodiscard]] bool naturallyBefore(std::string_view first, std::string_view second);

/// A star in the pattern stands for any text, and a question mark for one letter.
[[nodiscard]] bool matchesPattern(std::string_view text, std::string_view pattern);

/// The trimmed pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> splitAt(std::string_view text, char separator);

/// Takes a number from the start of the text, whatever the locale: "+1", "NaN" and "Inf" too, but nothing
/// beyond the range of a double.
[[nodiscard]] std::optional<double> takeNumber(std::string_view& text, char decimalMark = '.');

/// The whole text as one such number, with a decimal point.
[[nodiscard]] std::optional<double> parseNumber(std::string_view text);

/// The whole text as a whole number without a sign.
[[nodiscard]] std::optional<std::size_t> parseCount(std::string_view text);

} // namespace pagefit
