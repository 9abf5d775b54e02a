#include "io/formats/csv/records.h"

#include "io/files/text.h"

#include <algorithm>

namespace pagefit {
namespace {

/// Where the quoted cell that opens at `open` closes. Two quotes in a row stand for one.
std::size_t closingQuote(std::string_view text, std::size_t open)
{
    std::size_t close = text.find('"', open + 1);
    while (close != std::string_view::npos && text.substr(close).starts_with("\"\""))
        close = text.find('"', close + 2);
    return close;
}

std::size_t endOfCsvRecord(std::string_view text, std::size_t start)
{
    const auto lineEnd = [&](std::size_t from) { return std::min(text.find('\n', from), text.size()); };
    constexpr std::string_view boundaries = ",;\t |\n\r";
    // A stray quote in a title must not swallow the table, so only a short cell that ends properly spans
    // lines.
    constexpr std::size_t longestCell = 4096;
    std::size_t end = lineEnd(start);
    for (std::size_t at = start; (at = text.substr(0, end).find('"', at)) != std::string_view::npos; ++at) {
        if (at > start && boundaries.find(text[at - 1]) == std::string_view::npos)
            continue;
        const std::size_t close = closingQuote(text.substr(0, at + longestCell), at);
        if (close == std::string_view::npos ||
            (close + 1 < text.size() && boundaries.find(text[close + 1]) == std::string_view::npos))
            continue;
        at = close;
        if (close > end)
            end = lineEnd(close);
    }
    return end;
}

} // namespace

Buffer<char> readCsvText(const InputFile& file)
{
    file.requireMemory(2 * file.size(), "reading it");
    Buffer<char> text(file.size());
    file.read(0, std::as_writable_bytes(std::span(text)));
    // Bytes serve for cutting lines and reading numbers, unless zeros stand between them.
    if (file.head().find('\0') != std::string_view::npos) {
        const std::string decoded = narrowText({text.data(), text.size()});
        if (decoded.find('\0') != std::string::npos)
            file.refuse("its text is broken off by a zero character. Save the table again as UTF-8.");
        text.assign(decoded.begin(), decoded.end());
    }
    const std::string_view view(text.data(), text.size());
    // Some programs write CR CR LF, which is one line end.
    for (std::size_t at = view.find('\r'); at != std::string_view::npos; at = view.find('\r', at + 1))
        if (!view.substr(at + 1).starts_with('\n') && !view.substr(at + 1).starts_with("\r\n"))
            text[at] = '\n';
    return text;
}

std::vector<CsvRecord> splitCsvRecords(const InputFile& file, std::string_view text,
                                       std::vector<CsvRecord>& emptyLines)
{
    text.remove_suffix(text.ends_with('\x1a') ? 1 : 0); // the end mark of DOS
    std::vector<CsvRecord> records;
    for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
        // Files that were joined have a byte order mark each.
        while (text.substr(start).starts_with("\xEF\xBB\xBF"))
            start += 3;
        const std::size_t end = endOfCsvRecord(text, start);
        const std::string_view record = text.substr(start, end - start);
        if (record.find_first_not_of(" \t\r,;|\"") != std::string_view::npos)
            records.push_back({record, line});
        else
            emptyLines.push_back({record, line});
        for (std::size_t at = record.find('\n'); at != std::string_view::npos; at = record.find('\n', at + 1))
            ++line;
        if (line % 65536 == 0)
            file.requireMemory(text.size() + 2 * (records.size() + emptyLines.size()) * sizeof(CsvRecord),
                               "reading it");
        start = end + 1;
    }
    return records;
}

void splitCsvCells(std::string_view record, char separator, std::vector<std::string_view>& cells)
{
    cells.clear();
    if (separator == ' ')
        record = trimmed(record);
    const auto isPadding = [&](char letter) {
        return letter == ' ' || (letter == '\t' && separator != '\t');
    };
    for (std::size_t start = 0; start <= record.size();) {
        while (start < record.size() && isPadding(record[start]))
            ++start;
        const bool opens = start < record.size() && record[start] == '"';
        const std::size_t close = opens ? closingQuote(record, start) : std::string_view::npos;
        const std::size_t from = close == std::string_view::npos ? start : close;
        const std::size_t end =
            separator == ' ' ? std::find_if(record.begin() + from, record.end(), isPadding) - record.begin()
                             : std::min(record.find(separator, from), record.size());
        const std::string_view cell = trimmed(record.substr(start, end - start));
        const bool quoted = opens && close == start + cell.size() - 1;
        cells.push_back(quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell);
        start = end + 1;
    }
}

std::size_t commentMarkLength(std::string_view line, char separator)
{
    if (line.starts_with("//"))
        return 2;
    return !line.empty() && line[0] != separator &&
                   std::string_view("#%!*;").find(line[0]) != std::string_view::npos
               ? 1
               : 0;
}

bool isCsvComment(std::string_view line, char separator)
{
    line = trimmed(line);
    if (commentMarkLength(line, separator) == 0)
        return false;
    // Spreadsheets write errors as #N/A or #DIV/0!, and instruments an overflow as stars.
    if (line[0] == '#')
        return line.size() <= 2 || line[1] < 'A' || line[1] > 'Z' || (line[2] >= 'a' && line[2] <= 'z');
    return line[0] != '*' || line.size() == 1 || lettersOf(line).find_first_not_of('e') != std::string::npos;
}

bool looksLikeText(std::string_view head)
{
    // A byte that Windows-1252 lacks becomes the bell.
    const auto isBinary = [](unsigned char letter) {
        return letter < '\a' || (letter > '\r' && letter < ' ' && letter != 0x1a);
    };
    const std::string narrow = narrowText(head);
    const std::string text = decodedText(narrow);
    return !text.empty() && !text.starts_with("MATLAB 5") && !text.starts_with("MATLAB 7") &&
           2 * text.size() + 3 >= narrow.size() && std::ranges::none_of(text, isBinary);
}

} // namespace pagefit
