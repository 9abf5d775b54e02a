#include "io/formats/csv/header.h"

#include "io/files/text.h"
#include "io/formats/csv/cells.h"
#include "io/source/array_names.h"
#include "io/source/headings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace pagefit {
namespace {

enum class CsvLineKind {
    Other,
    Data,
    Words,         ///< as wide as the table, with no number
    NumberedWords, ///< the same, but some columns are named 1, 2, 3
};

/// What a logger or a spreadsheet writes where it has no value. nA is a unit.
bool standsForNoValue(const std::string& cell)
{
    static const std::set<std::string, std::less<>> failures{
        "err", "error", "fail", "failed",   "fault",    "invalid",   "bad",    "missing",
        "ovl", "ovf",   "over", "overload", "overflow", "overrange", "timeout"};
    if (cell.empty() || cell == "nA")
        return false;
    return parseCsvCell(cell, '.').kind == CsvCell::Kind::Missing || failures.contains(lowerCase(cell)) ||
           cell.ends_with('!') || cell.ends_with("NAME?") ||
           cell.find_first_not_of("*?") == std::string::npos;
}

/// The kind of a line whose words name nothing, such as "ERR,ERR" or "0,-,-".
std::optional<CsvLineKind> kindOfValuelessLine(const std::vector<std::string>& cells,
                                               const CsvDialect& dialect, CsvLineKind above)
{
    // A lone column may well be named "error".
    if (cells.size() < dialect.numeric.size() ||
        (above == CsvLineKind::Other && dialect.numeric.size() == 1 &&
         parseCsvCell(cells.front(), '.').kind == CsvCell::Kind::Text))
        return std::nullopt;
    std::vector<std::string> words;
    for (std::size_t column = 0; column < dialect.numeric.size(); ++column)
        if (dialect.numeric[column] && !cells[column].empty() &&
            !parseCsvCell(cells[column], dialect.decimalMark).isNumeric())
            words.push_back(cells[column]);
    if (words.empty())
        return std::nullopt;
    const auto isDash = [](const std::string& cell) { return cell.empty() || cell == "-"; };
    if (above == CsvLineKind::Words && std::all_of(cells.begin(), cells.end(), isDash))
        return CsvLineKind::Other; // perhaps units
    if (std::all_of(words.begin(), words.end(), standsForNoValue))
        return CsvLineKind::Data;
    const bool oneWord = words.size() > 1 && std::equal(words.begin() + 1, words.end(), words.begin());
    return oneWord && above == CsvLineKind::Data ? std::optional(CsvLineKind::Data) : std::nullopt;
}

/// An instrument's setting for each channel, such as "Range,2.5,10", has a word where the data have their
/// time.
bool isSettingsLine(const std::vector<std::string>& cells, const CsvDialect& dialect)
{
    const auto isNumber = [&](const std::string& cell) {
        return parseCsvCell(cell, dialect.decimalMark).isNumeric();
    };
    return dialect.numeric.front() && cells.size() > 1 && lettersOf(cells[0].substr(0, 1)).size() == 1 &&
           !isNumber(cells[0]) && !standsForNoValue(cells[0]) &&
           std::any_of(cells.begin() + 1, cells.end(), isNumber);
}

CsvLineKind kindOfCsvLine(const CsvRecord& record, const CsvDialect& dialect, CsvLineKind above)
{
    const std::vector<std::string> cells = headerCells(record.text, dialect.separator);
    if (const auto kind = kindOfValuelessLine(cells, dialect, above))
        return *kind;
    const auto needed =
        static_cast<std::size_t>(std::count(dialect.numeric.begin(), dialect.numeric.end(), true));
    std::size_t words = 0;
    std::size_t numbers = 0;
    bool onlyLabels = true;
    for (std::size_t column = 0; column < std::min(cells.size(), dialect.numeric.size()); ++column) {
        const CsvCell cell = parseCsvCell(cells[column], dialect.decimalMark);
        if (!dialect.numeric[column] || cells[column].empty())
            continue;
        // A unit may be "-".
        words += cell.kind == CsvCell::Kind::Text || cells[column] == "-" ? 1 : 0;
        numbers += cell.isNumeric() ? 1 : 0;
        onlyLabels = onlyLabels && (!cell.isNumeric() || parseCount(cells[column]));
    }
    // R writes no name above its row labels.
    const bool wide = cells.size() + (needed > 2 ? 1 : 0) >= dialect.numeric.size() &&
                      2 * (words + numbers) >= needed + (needed > 2 ? 1 : 0);
    if (wide && words > 0 && onlyLabels)
        return numbers == 0 ? CsvLineKind::Words : CsvLineKind::NumberedWords;
    if (above != CsvLineKind::Data && isSettingsLine(cells, dialect))
        return CsvLineKind::Other;
    return numbers > words && cells.size() >= dialect.numeric.size() ? CsvLineKind::Data : CsvLineKind::Other;
}

std::string_view withoutBrackets(std::string_view text)
{
    const bool bracketed =
        (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
    return bracketed ? trimmed(text.substr(1, text.size() - 2)) : text;
}

bool namesPart(const std::string& word)
{
    const auto part = splitPartName("z_" + word);
    return word.size() > 1 && part && part->whole == "z";
}

bool isUnitLine(const std::vector<std::string>& cells, const std::vector<std::string>& above)
{
    const auto filled = [](const std::vector<std::string>& line) {
        return std::count_if(line.begin(), line.end(), [](const std::string& cell) { return !cell.empty(); });
    };
    if (filled(above) < filled(cells))
        return false;
    std::set<std::string> seen;
    return std::any_of(cells.begin(), cells.end(), [&](const std::string& cell) {
        return !cell.empty() && (isPlainlyUnit(cell) || cell == "-" || !seen.insert(cell).second);
    });
}

/// A header of two lines: the names of channels, perhaps in merged cells, above "re" and "im".
std::vector<std::string> underChannelNames(std::vector<std::string> cells, std::vector<std::string> above)
{
    above.resize(cells.size());
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const bool isPart = namesPart(cells[column]);
        if (isPart && column > 0 && above[column].empty())
            above[column] = above[column - 1];
        if (isPart)
            cells[column] = above[column] + "_" + cells[column];
        else if (cells[column].empty())
            cells[column] = above[column];
    }
    return cells;
}

/// Some oscilloscopes keep the first column for the keys of their settings, and leave it empty beside the
/// data.
std::size_t keyedLinesAboveData(std::span<const CsvRecord> records, const CsvDialect& dialect)
{
    if (dialect.numeric.size() < 2 || std::ranges::count(dialect.numeric, false) != 1 || dialect.numeric[0])
        return 0;
    const auto hasKey = [&](const CsvRecord& record) {
        return !trimmed(record.text.substr(0, record.text.find(dialect.separator))).empty();
    };
    const auto data = std::ranges::find_if_not(records, hasKey);
    const auto keyed = static_cast<std::size_t>(data - records.begin());
    constexpr std::size_t fewestSettings = 5;
    const auto isNumber = [&](const std::string& cell) {
        return parseCsvCell(cell, dialect.decimalMark).isNumeric();
    };
    return keyed >= fewestSettings && data != records.end() &&
                   std::ranges::any_of(headerCells(data->text, dialect.separator), isNumber) &&
                   2 * keyed < records.size() && std::none_of(data, records.end(), hasKey)
               ? keyed
               : 0;
}

/// The last line of words before the table gets going. Titles may hold small tables of their own.
std::optional<std::size_t> lastWordsBeforeData(const std::vector<CsvLineKind>& kinds)
{
    for (const CsvLineKind wanted : {CsvLineKind::Words, CsvLineKind::NumberedWords}) {
        const auto lastData = std::find(kinds.rbegin(), kinds.rend(), CsvLineKind::Data);
        const auto found =
            std::find(lastData == kinds.rend() ? kinds.rbegin() : lastData, kinds.rend(), wanted);
        if (found != kinds.rend())
            return kinds.rend() - found - 1;
    }
    return std::nullopt;
}

/// "Z real" and "Gain dB" are one name each.
std::vector<std::string> joinedAtPartWords(const std::vector<std::string>& words)
{
    std::vector<std::string> names;
    for (const std::string& word : words) {
        const Heading heading = readHeading(word);
        const bool onlyUnit = heading.words.empty() && heading.unit == word;
        if (!names.empty() && heading.words.empty() &&
            (onlyUnit || readHeading(names.back()).quantity == Quantity::Unknown))
            names.back() += ' ' + word;
        else
            names.push_back(word);
    }
    return names;
}

/// A name for each cell of the data, from a header that is cut in another way than they are; or none.
std::vector<std::string> recutHeader(const CsvRecord& record, const CsvDialect& dialect)
{
    const std::vector<std::string> own = headerCells(record.text, dialect.separator);
    // It may be one cell in quotes.
    const std::string text = own.size() == 1 ? own[0] : std::string(record.text);
    std::string gapped = text;
    for (std::size_t at = gapped.find("  "); at != std::string::npos; at = gapped.find("  ", at))
        gapped.replace(at, 2, "\t");
    std::vector<std::vector<std::string>> cuts{headerCells(text, '\t'), headerCells(text, ';'),
                                               headerCells(text, ','), headerCells(gapped, '\t'),
                                               headerCells(text, ' ')};
    cuts.push_back(joinedAtPartWords(cuts.back()));
    for (std::vector<std::string>& cut : cuts) {
        std::erase(cut, "");
        if (cut.size() == dialect.width)
            return cut;
    }
    return {};
}

/// Spaces may lie within names too. Nothing where that leaves open which name is whose.
std::vector<std::string> namesAboveSpacedData(const CsvRecord& record, const CsvDialect& dialect)
{
    if (std::vector<std::string> recut = recutHeader(record, dialect); !recut.empty())
        return recut;
    std::vector<std::string> names = headerCells(record.text, ' ');
    const bool remarks = names.size() == dialect.width + 1 &&
                         isAmong(lettersOf(names.back()), {"comment", "comments", "note", "notes", "remark",
                                                           "remarks", "event", "marker", "flag"});
    return names.size() <= dialect.width || remarks ? names : std::vector<std::string>();
}

/// Some analysers cut their header at spaces and their data at commas.
CsvHeader headerAboveBareData(std::span<const CsvRecord> records, const CsvDialect& dialect,
                              std::size_t firstData)
{
    constexpr std::size_t linesAbove = 3;
    const auto quantityOf = [](const std::string& name) { return readHeading(name).quantity; };
    const auto isNumber = [](const std::string& name) { return parseCsvCell(name, '.').isNumeric(); };
    for (std::size_t line = firstData; line-- > firstData - std::min(firstData, linesAbove);)
        if (const std::vector<std::string> names = recutHeader(records[line], dialect);
            std::ranges::count(names, Quantity::Frequency, quantityOf) > 0 &&
            std::ranges::any_of(
                names, [&](const std::string& name) { return quantityOf(name) > Quantity::Frequency; }) &&
            std::ranges::none_of(names, isNumber)) {
            CsvHeader header{.record = records[line], .firstData = firstData, .headings = names};
            std::ranges::transform(names, std::back_inserter(header.columns), splitUnit);
            return header;
        }
    return {.firstData = firstData};
}

} // namespace

std::vector<std::string> headerCells(std::string_view record, char separator)
{
    // Many programs put the header behind a comment mark.
    const std::string_view text = trimmed(record);
    if (const std::size_t mark = commentMarkLength(text, separator);
        mark > 0 && text.size() > mark && (text[mark] != separator || separator == ' '))
        record = text.substr(mark);
    std::vector<std::string_view> cells;
    splitCsvCells(record, separator, cells);
    std::vector<std::string> names;
    for (const std::string_view cell : cells) {
        std::string name = plainText(cell);
        for (const auto& [fancy, plain] :
             {std::pair<std::string_view, std::string_view>{"\"\"", "\""}, {"\u00A0", " "}, {"\u200B", ""}})
            for (std::size_t at = name.find(fancy); at != std::string::npos;
                 at = name.find(fancy, at + plain.size()))
                name.replace(at, fancy.size(), plain);
        if (separator == ' ' && !names.empty() && (name.starts_with('[') || name.starts_with('(')) &&
            !text.starts_with(name[0]))
            names.back() += " " + name;
        else
            names.emplace_back(trimmed(name));
    }
    return names;
}

Channel splitUnit(const std::string& cell)
{
    const std::size_t close = cell.find_last_of("])");
    const std::size_t open = close == std::string::npos ? close
                             : cell[close] == ']'       ? cell.rfind('[', close)
                                                        : cell.rfind('(', close);
    if (open == std::string::npos || open == 0) {
        const std::size_t slash = cell.find(" / ");
        return slash == std::string::npos ? Channel{cell, ""}
                                          : Channel{cell.substr(0, slash), cell.substr(slash + 3)};
    }
    const std::string inside(trimmed(std::string_view(cell).substr(open + 1, close - open - 1)));
    const std::string before(trimmed(std::string_view(cell).substr(0, open)));
    if ((parseCount(inside) && cell[open - 1] != ' ') || namesPart(before))
        return {cell, ""};
    if (namesPart(inside)) {
        const Channel rest = splitUnit(before);
        const Channel after = splitUnit("z" + cell.substr(close + 1));
        return {rest.name + "_" + inside, rest.unit.empty() ? after.unit : rest.unit};
    }
    return {before + cell.substr(close + 1), inside == "-" ? "" : inside};
}

bool isPlainlyUnit(const std::string& cell)
{
    static const std::set<std::string, std::less<>> known{
        "s",     "ms",    "sec", "hz",  "khz", "volt", "volts",  "mv",      "mm",      "µm",
        "rad/s", "m/s^2", "db",  "deg", "ohm", "°",    "second", "seconds", "sequence"};
    return withoutBrackets(cell) != cell || known.contains(lowerCase(cell));
}

CsvHeader findCsvHeader(std::span<const CsvRecord> records, const CsvDialect& dialect)
{
    constexpr std::size_t mostTitles = 2000;
    constexpr std::size_t convincingRun = 4;
    if (const std::size_t keyed =
            keyedLinesAboveData(records.first(std::min(records.size(), mostTitles)), dialect);
        keyed > 0) {
        CsvHeader header{.record = records[keyed - 1], .firstData = keyed};
        header.headings = headerCells(header.record.text, dialect.separator);
        std::ranges::transform(header.headings, std::back_inserter(header.columns), splitUnit);
        header.columns.resize(std::max(header.columns.size(), dialect.numeric.size()));
        return header;
    }
    std::vector<CsvLineKind> kinds;
    for (std::size_t run = 0; run < convincingRun && kinds.size() < std::min(records.size(), mostTitles);) {
        const auto above = kinds.empty() ? CsvLineKind::Other : kinds.back();
        kinds.push_back(kindOfCsvLine(records[kinds.size()], dialect, above));
        run = kinds.back() == CsvLineKind::Data ? run + 1 : 0;
    }
    auto index = lastWordsBeforeData(kinds);
    if (!index)
        return headerAboveBareData(records, dialect,
                                   std::ranges::find(kinds, CsvLineKind::Data) - kinds.begin());
    // A header that comes again, as in files that were joined, counts from its first place.
    const auto same = [&](const CsvRecord& record) {
        return trimmed(record.text) == trimmed(records[*index].text);
    };
    index = std::find_if(records.begin(), records.end(), same) - records.begin();

    const auto cellsAt = [&](std::size_t i) { return headerCells(records[i].text, dialect.separator); };
    const bool twoLines = *index > 0 && std::ranges::count_if(cellsAt(*index), namesPart) > 2;
    if (!twoLines && *index > 0 && kinds[*index - 1] == CsvLineKind::Words &&
        isUnitLine(cellsAt(*index), cellsAt(*index - 1)))
        --*index;
    CsvHeader header{.record = records[*index], .firstData = *index + 1};
    if (*index > 0 && kinds[*index - 1] == CsvLineKind::Data)
        header.notes.push_back(fmt::format(
            "Line {} is read as the header, and the numbers above it are not read.", header.record.line));
    const std::vector<std::string> names = twoLines ? underChannelNames(cellsAt(*index), cellsAt(*index - 1))
                                           : dialect.separator == ' '
                                               ? namesAboveSpacedData(header.record, dialect)
                                               : cellsAt(*index);
    if (names.empty())
        header.notes.push_back(
            fmt::format("Line {} has more words than the table has columns, so it does not name them. "
                        "Part the names with tabs, or put them in quotes.",
                        header.record.line));
    header.headings = names;
    for (const std::string& name : names)
        header.columns.push_back(splitUnit(name));
    if (header.firstData < kinds.size() && kinds[header.firstData] != CsvLineKind::Data) {
        // Settings may stand to the right of the table.
        std::vector<std::string> units = cellsAt(header.firstData);
        units.resize(std::min(units.size(), dialect.numeric.size()));
        const auto isNumber = [&](const std::string& cell) {
            return parseCsvCell(cell, dialect.decimalMark).isNumeric();
        };
        if (units.size() + 1 >= dialect.numeric.size() &&
            std::none_of(units.begin(), units.end(), isNumber) &&
            (kinds[header.firstData] == CsvLineKind::Other || isUnitLine(units, names))) {
            for (std::size_t column = 0; column < std::min(units.size(), names.size()); ++column)
                if (units[column].find_first_not_of("-=") != std::string::npos) {
                    header.columns[column].unit = withoutBrackets(units[column]);
                    header.headings[column] += " [" + header.columns[column].unit + ']';
                }
            if (std::none_of(units.begin(), units.end(), isPlainlyUnit))
                header.notes.push_back(
                    fmt::format("Line {} is read as units, not as data.", records[header.firstData].line));
            ++header.firstData;
        }
    }
    // Such as "End Comments".
    const auto isRemark = [&](std::size_t line) {
        return kinds[line] == CsvLineKind::Other && dialect.numeric.size() > 2 &&
               cellsAt(line).size() < dialect.numeric.size() &&
               records[line].text.find_first_of("0123456789") == std::string_view::npos &&
               lettersOf(records[line].text).size() > 3;
    };
    for (; header.firstData + 1 < kinds.size() &&
           (isSettingsLine(cellsAt(header.firstData), dialect) || isRemark(header.firstData));
         ++header.firstData)
        header.notes.push_back(
            fmt::format("Line {} is read as settings, not as data.", records[header.firstData].line));
    return header;
}

} // namespace pagefit
