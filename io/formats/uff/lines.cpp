#include "io/formats/uff/lines.h"

#include "io/files/text.h"

#include <fmt/core.h>

#include <charconv>

namespace pagefit {
namespace {

constexpr std::uint64_t longestUffLine = 4096;

bool isUffBlank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/// Takes Fortran's spellings too: 1.5D+03, and 1.5-100, where a long exponent has pushed out its letter.
std::optional<double> parseFortranNumber(std::string_view field)
{
    std::string text(trimmed(field));
    std::ranges::replace_if(
        text, [](char letter) { return letter == 'D' || letter == 'd'; }, 'E');
    const std::size_t sign = text.find_first_of("+-", 1);
    if (sign != std::string::npos && sign + 4 == text.size() && text.find_first_of("Ee") == std::string::npos)
        text.insert(sign, 1, 'E');
    return parseNumber(text);
}

/// Many writers keep to no columns, so numbers that stand apart, or touch only at a sign, are read as they
/// come.
bool readSpacedNumbers(std::string_view line, std::vector<double>& numbers)
{
    const char* const end = line.data() + line.size();
    for (const char* at = line.data(); (at = std::find_if_not(at, end, isUffBlank)) != end;) {
        double number = 0;
        auto [after, error] = std::from_chars(at, end, number);
        if (error != std::errc() || (after != end && !isUffBlank(*after))) {
            const char* const wordEnd = std::find_if(at, end, isUffBlank);
            if (const auto word = parseFortranNumber({at, wordEnd})) {
                number = *word;
                after = wordEnd;
            } else if (error != std::errc() || *after != '-' ||
                       std::string_view(at, after).find_first_of("Ee") == std::string_view::npos) {
                return false;
            }
        }
        numbers.push_back(number);
        at = after;
    }
    return true;
}

} // namespace

std::string_view UffLines::next()
{
    m_file.require(m_offset, 1, "a dataset");
    const std::uint64_t most = std::min(longestUffLine, m_file.size() - m_offset);
    const std::string_view text = asText(m_reader.exactly(m_offset, most));
    ++m_lineNumber;
    m_line = text.substr(0, text.find('\n'));
    m_line = m_line.substr(0, m_line.find('\r'));
    if (m_line.size() == longestUffLine)
        damaged("the line has no end");
    const std::string_view ending = text.substr(m_line.size());
    m_offset += m_line.size() + (ending.starts_with("\r\n") ? 2 : ending.empty() ? 0 : 1);
    m_closed = isUffDelimiter(m_line);
    return m_line;
}

void UffLines::finishDataset()
{
    while (!m_closed)
        next();
}

bool UffLines::skipBlock(std::uint64_t bytes)
{
    if (bytes > m_file.size() - m_offset)
        return false;
    const std::uint64_t end = m_offset + bytes;
    std::string_view after = asText(m_reader.exactly(end, std::min<std::uint64_t>(128, m_file.size() - end)));
    const std::size_t lineEnds = std::min(after.find_first_not_of("\r\n"), after.size());
    after.remove_prefix(lineEnds);
    // A block that is a number short would take the blanks before the -1 for that number.
    if (!isUffDelimiter(after.substr(0, after.find_first_of("\r\n"))) ||
        (lineEnds == 0 && !after.starts_with("    -1")))
        return false;
    m_offset = end + lineEnds;
    next();
    return true;
}

void UffLines::readNumbers(std::span<const std::size_t> widths, std::vector<double>& numbers) const
{
    const std::size_t before = numbers.size();
    if (readSpacedNumbers(m_line, numbers))
        return;
    numbers.resize(before);
    for (std::size_t column = 0, field = 0; !trimmed(m_line.substr(column)).empty(); ++field) {
        const std::string_view text = m_line.substr(column, widths[field % widths.size()]);
        const auto number = parseFortranNumber(text);
        if (!number)
            m_file.refuse(fmt::format("line {}, column {}: '{}' is not a number. Correct it, or export the "
                                      "file again.",
                                      m_lineNumber, column + 1, plainText(trimmed(text))));
        numbers.push_back(*number);
        column += text.size();
    }
}

void UffLines::damaged(std::string_view cause) const
{
    m_file.damaged(fmt::format("at line {}, {}", m_lineNumber, cause));
}

bool isUffDelimiter(std::string_view line)
{
    // Further right, it is a number in a wider field.
    return line.substr(0, 6).find("-1") != std::string_view::npos && trimmed(line) == "-1";
}

} // namespace pagefit
