#include "io/formats/xlsx/sheet.h"

#include "io/files/text.h"
#include "io/formats/csv/table.h"
#include "io/formats/xlsx/sheet_cells.h"
#include "io/formats/xlsx/xml.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <utility>

namespace pagefit {
namespace {

using Shown = WorkbookTables::Shown;

constexpr std::size_t maxSheetRows = 1 << 20;

/// Gathers the runs of one text, without the readings that Japanese texts carry.
struct RichText {
    std::string text;
    bool phonetic = false;

    void opens(const XmlElement& element) { phonetic = phonetic || element.name == "rPh"; }
    void closes(std::string_view name, const std::string& run)
    {
        phonetic = phonetic && name != "rPh";
        if (name == "t" && !phonetic && text.size() < 1024)
            text += run.substr(0, 1024);
    }
};

Shown shownByCode(std::string_view code)
{
    std::string letters;
    for (std::size_t at = 0; at < code.size(); ++at) {
        const bool elapsed =
            isAmong(lowerCase(code.substr(at, 3)), {"[h]", "[hh", "[m]", "[mm", "[s]", "[ss"});
        if (code[at] == '"' || (code[at] == '[' && !elapsed))
            at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
        else if (code[at] == '\\' || code[at] == '_' || code[at] == '*')
            ++at;
        else
            letters += code[at];
    }
    return letters.find_first_of("hHsS") != std::string::npos     ? Shown::Time
           : letters.find_first_of("dDmMyY") != std::string::npos ? Shown::Date
                                                                  : Shown::Number;
}

/// A time is stored in days, to a few microseconds, and is meant to the millisecond.
std::string timeOfSerial(double days)
{
    const double exact = days * 86400e6;
    const double toMilliseconds = 1000 * std::round(exact / 1000);
    const std::int64_t micro = std::llround(std::abs(exact - toMilliseconds) < 10 ? toMilliseconds : exact);
    const std::int64_t seconds = micro / 1'000'000;
    return fmt::format("day {} {}:{:02}:{:02}.{:06}", seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60,
                       seconds % 60, micro % 1'000'000);
}

class SheetReader {
public:
    SheetReader(const InputFile& file, const WorkbookTables& tables) : m_file(file), m_tables(tables) {}

    void opens(const XmlElement& element)
    {
        m_inline.opens(element);
        m_formula = m_formula || element.name == "f";
        if (element.name == "row") {
            const std::size_t row = parseCount(element["r"]).value_or(m_row + 1);
            if (row <= m_row || row > maxSheetRows)
                m_file.damaged("the rows of a sheet are out of order");
            m_row = row;
            m_column = 0;
        } else if (element.name == "c") {
            openCell(element);
        }
    }

    void closes(std::string_view name, const std::string& text)
    {
        m_inline.closes(name, text);
        if (name == "v")
            m_value = trimmed(text);
        else if (name == "c")
            addCell(cellText());
    }

    SheetCells cells;

private:
    void openCell(const XmlElement& element)
    {
        std::size_t column = 0;
        for (const char letter : lettersOf(element["r"]).substr(0, 4))
            column = 26 * column + (letter - 'a' + 1);
        if (m_row == 0 || (column != 0 && column <= m_column))
            m_file.damaged("the cells of a sheet are out of order");
        m_column = column != 0 ? column : m_column + 1;
        const std::size_t style = parseCount(element["s"]).value_or(0);
        m_shown = style < m_tables.styles.size() ? m_tables.styles[style] : Shown::Number;
        m_type = element["t"];
        m_value.clear();
        m_inline = {};
        m_formula = false;
    }

    [[nodiscard]] std::string cellText() const
    {
        if (m_type == "inlineStr")
            return m_inline.text;
        if (m_value.empty())
            return m_formula && m_type != "str" ? "a formula with no stored value" : "";
        if (m_type == "s") {
            const std::size_t index = parseCount(m_value).value_or(SIZE_MAX);
            if (index >= m_tables.strings.size())
                m_file.damaged("a cell refers to a text that the workbook lacks");
            return m_tables.strings[index];
        }
        if (m_type == "b")
            return m_value == "0" ? "FALSE" : "TRUE";
        const double days = m_shown != Shown::Number && (m_type.empty() || m_type == "n")
                                ? parseNumber(m_value).value_or(-1)
                                : -1;
        if (days >= 0 && days < 3e6)
            return m_shown == Shown::Time ? timeOfSerial(days) : "day " + m_value;
        return m_value;
    }

    void addCell(const std::string& cell)
    {
        if (cell.empty() || m_row == 0)
            return;
        if (m_column > maxCsvColumns || !cells.add(m_row, m_column, cell))
            m_file.refuse(fmt::format("a sheet has more than {} columns, or is damaged. Write one row for "
                                      "each page and experiment.",
                                      maxCsvColumns));
        m_file.requireMemory(2 * cells.bytes(), "reading it");
    }

    const InputFile& m_file;
    const WorkbookTables& m_tables;

    std::size_t m_row = 0; ///< of the cell at hand, from 1
    std::size_t m_column = 0;
    Shown m_shown = Shown::Number;
    std::string m_type;
    std::string m_value;
    RichText m_inline;
    bool m_formula = false;
};

} // namespace

std::vector<std::string> readSharedStrings(const ByteSource& part, const Progress& progress)
{
    std::vector<std::string> strings;
    RichText rich;
    part.file->requireMemory(8 * part.size(), "its texts");
    parseXml(
        part, progress, [&](const XmlElement& element) { rich.opens(element); },
        [&](std::string_view name, const std::string& text) {
            rich.closes(name, text);
            if (name == "si")
                strings.push_back(std::exchange(rich.text, {}));
        });
    return strings;
}

std::vector<Shown> readCellStyles(const ByteSource& part, const Progress& progress)
{
    // From 27 on, the built-in formats are East Asian, and from 71 on Thai. Some are a date in one
    // language and a time in another, and a time loses nothing.
    std::map<std::size_t, Shown> formats;
    for (const auto& [first, last] : {std::pair{14, 22}, {27, 36}, {45, 47}, {50, 58}, {71, 81}})
        for (int builtIn = first; builtIn <= last; ++builtIn)
            formats[builtIn] = Shown::Date;
    for (const auto& [first, last] : {std::pair{18, 22}, {32, 35}, {45, 47}, {55, 56}, {75, 80}})
        for (int builtIn = first; builtIn <= last; ++builtIn)
            formats[builtIn] = Shown::Time;
    std::vector<Shown> styles;
    bool ofCells = false;
    part.file->requireMemory(8 * part.size(), "its styles");
    parseXml(
        part, progress,
        [&](const XmlElement& element) {
            const std::size_t format = parseCount(element["numFmtId"]).value_or(0);
            ofCells = ofCells || element.name == "cellXfs";
            if (element.name == "numFmt")
                formats[format] = shownByCode(element["formatCode"]);
            else if (element.name == "xf" && ofCells)
                styles.push_back(formats[format]);
        },
        [&](std::string_view name, const std::string& /*text*/) { ofCells = ofCells && name != "cellXfs"; });
    return styles;
}

std::string sheetAsText(const ByteSource& part, const WorkbookTables& tables, const Progress& progress,
                        std::vector<std::string>& notes)
{
    SheetReader reader(*part.file, tables);
    parseXml(
        part, progress, [&](const XmlElement& element) { reader.opens(element); },
        [&](std::string_view name, const std::string& text) { reader.closes(name, text); });
    return reader.cells.text(*part.file, notes);
}

} // namespace pagefit
