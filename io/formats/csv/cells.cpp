#include "io/formats/csv/cells.h"

#include "io/files/text.h"

#include <algorithm>
#include <limits>

namespace pagefit {
namespace {

constexpr std::size_t longestCsvNumber = 128;

/// The forms that programs write: 1.5, 1.5+2i and (1.5+2j).
std::optional<Complex> parsePlainCell(std::string_view text, char decimalMark)
{
    if (text.starts_with('(') && text.ends_with("j)"))
        text = text.substr(1, text.size() - 2);
    const auto real = takeNumber(text, decimalMark);
    if (!real || text.empty())
        return real;
    if (!text.starts_with('+') && !text.starts_with('-'))
        return std::nullopt;
    const auto imaginary = takeNumber(text, decimalMark);
    return imaginary && (text == "i" || text == "j") ? std::optional(Complex(*real, *imaginary))
                                                     : std::nullopt;
}

/// Whether the digits before the decimal point stand in threes, as in 1,234,567 or 1 234.
bool hasGroupedDigits(std::string_view whole)
{
    const std::size_t first = whole.find_first_of(", '");
    if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0)
        return false;
    for (std::size_t i = 0; i < whole.size(); ++i)
        if (i >= first && (i - first) % 4 == 0 ? whole[i] != whole[first] : whole[i] < '0' || whole[i] > '9')
            return false;
    return true;
}

/// A real number as people type it, in lower case. The decimal mark is a point, or a comma where it can be
/// nothing else.
CsvCell parseTypedReal(std::string_view text)
{
    const bool negative = text.starts_with('-');
    std::string digits(trimmed(text.substr(negative || text.starts_with('+') ? 1 : 0)));
    std::replace(digits.begin(), digits.end(), 'd', 'e'); // Fortran's exponent
    auto kind = CsvCell::Kind::Number;
    const auto commas = std::count(digits.begin(), digits.end(), ',');
    const std::size_t point = digits.find('.');
    if (hasGroupedDigits(std::string_view(digits).substr(0, point))) {
        if (commas == 1 && point == std::string::npos)
            kind = CsvCell::Kind::Ambiguous;
        const auto end = digits.begin() + static_cast<std::ptrdiff_t>(std::min(point, digits.size()));
        digits.erase(std::remove_if(digits.begin(), end, [](char letter) { return letter < '0'; }), end);
    } else if (commas == 1 && point == std::string::npos) {
        std::replace(digits.begin(), digits.end(), ',', '.');
    }
    const auto number = digits.starts_with('-') ? std::nullopt : parseNumber(digits);
    return number ? CsvCell{kind, negative ? -*number : *number} : CsvCell();
}

/// In lower case, with the minus signs and the spaces of typesetting made plain.
std::string plainSpelling(std::string_view text)
{
    std::string plain = lowerCase(text);
    for (const auto& [fancy, simple] : {std::pair<std::string_view, std::string_view>{"\u2212", "-"},
                                        {"\u2013", "-"},
                                        {"\u00A0", " "},
                                        {"\u202F", " "},
                                        {"\u2009", " "},
                                        {"\xA0", " "},
                                        {"\u2019", "'"},
                                        {"+-", "-"},
                                        {"+ -", "-"}})
        for (std::size_t at = plain.find(fancy); at != std::string::npos; at = plain.find(fancy, at))
            plain.replace(at, fancy.size(), simple);
    return plain;
}

CsvCell parseTypedCell(std::string_view cell, char decimalMark)
{
    std::string plain = plainSpelling(cell);
    if (decimalMark == ',')
        for (char& letter : plain)
            letter = letter == ',' ? '.' : letter == '.' ? ',' : letter;
    std::string_view text = trimmed(plain);
    if (isAmong(text, {"", "na", "n/a", "#n/a", "#nv", "<na>", "null", "none", "-"}))
        return {CsvCell::Kind::Missing, std::numeric_limits<double>::quiet_NaN()};
    // A spreadsheet marks a number kept as text in these ways.
    if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"'))
        text = text.substr(2, text.size() - 3);
    text.remove_prefix(text.starts_with('\'') ? 1 : 0);
    if (text.starts_with('(') && (text.ends_with("j)") || text.ends_with("i)")))
        text = trimmed(text.substr(1, text.size() - 2));
    text.remove_suffix(text.ends_with("im") ? 1 : 0); // Julia
    if (!text.ends_with('i') && !text.ends_with('j'))
        return parseTypedReal(text);

    text = trimmed(text.substr(0, text.size() - (text.ends_with("*i") || text.ends_with("*j") ? 2 : 1)));
    std::size_t sign = text.find_last_of("+-");
    if (sign != std::string_view::npos && sign > 0 && (text[sign - 1] == 'e' || text[sign - 1] == 'd'))
        sign = text.find_last_of("+-", sign - 1);
    sign = sign == std::string_view::npos ? 0 : sign;
    const std::string_view factor = text.substr(sign);
    const CsvCell real = parseTypedReal(sign == 0 ? "0" : trimmed(text.substr(0, sign)));
    // A spreadsheet writes 3+1i as 3+i.
    const CsvCell imaginary = parseTypedReal(factor == "+" ? "1" : factor == "-" ? "-1" : factor);
    return {std::max(real.kind, imaginary.kind), {real.value.real(), imaginary.value.real()}};
}

} // namespace

CsvCell parseCsvCell(std::string_view text, char decimalMark)
{
    if (text.size() > longestCsvNumber)
        return {};
    if (const auto value = parsePlainCell(text, decimalMark))
        return {CsvCell::Kind::Number, *value};
    return parseTypedCell(text, decimalMark);
}

} // namespace pagefit
