#include "io/formats/csv/sections.h"

#include "io/files/text.h"
#include "io/formats/csv/cells.h"
#include "io/formats/csv/header.h"
#include "io/formats/csv/table.h"
#include "io/source/array_names.h"
#include "io/source/headings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace pagefit {
namespace {

using CsvRecords = std::span<const CsvRecord>;

/// A file past one of these is read as one table.
constexpr std::size_t mostCsvSections = 1000;
constexpr std::size_t mostLinesOfWords = 20'000;
/// Fewer lines of numbers in a row are settings.
constexpr std::size_t fewestLinesOfSection = 3;

constexpr std::string_view cellBorders = " \t,;|\"\r";

bool startsWithNumber(std::string_view text)
{
    const std::size_t start = text.find_first_not_of(" \t,;|\"+-.");
    return start != std::string_view::npos && text[start] >= '0' && text[start] <= '9';
}

bool isLineOfNumbers(const CsvRecord& record)
{
    if (startsWithNumber(record.text))
        return true;
    std::ptrdiff_t balance = 0;
    for (std::size_t start = 0, end = 0;
         (start = record.text.find_first_not_of(cellBorders, end)) != std::string_view::npos;) {
        end = std::min(record.text.find_first_of(cellBorders, start), record.text.size());
        balance +=
            parseCsvCell(record.text.substr(start, end - start), '.').kind != CsvCell::Kind::Text ? 1 : -1;
    }
    return balance > 0 && !isCsvComment(record.text, ',');
}

std::vector<CsvRecords> runsOfNumbers(CsvRecords records)
{
    std::vector<CsvRecords> runs;
    std::size_t words = 0;
    for (std::size_t begin = 0, line = 0; line <= records.size(); ++line) {
        if (line < records.size() && !startsWithNumber(records[line].text) && ++words > mostLinesOfWords)
            return {};
        if (line < records.size() && isLineOfNumbers(records[line]))
            continue;
        if (line - begin >= fewestLinesOfSection)
            runs.push_back(records.subspan(begin, line - begin));
        begin = line + 1;
    }
    return runs.size() > mostCsvSections ? std::vector<CsvRecords>() : runs;
}

class SectionFinder {
public:
    explicit SectionFinder(std::optional<char> separator) : m_separator(separator) {}

    /// False where the run holds no table after all. `gap` lies right before it.
    bool add(CsvRecords gap, CsvRecords run)
    {
        const CsvDialect dialect = detectCsvDialect(run, m_separator);
        if (dialect.numeric.empty() || dialect.width > maxCsvColumns)
            return false;
        const CsvRecords both(gap.data(), gap.size() + run.size());
        const CsvHeader header = findCsvHeader(both, dialect);
        if (sections.empty() && header.headings.empty())
            return false;
        const bool alike = !sections.empty() && dialect.separator == sections.back().dialect.separator &&
                           dialect.width == sections.back().dialect.width;
        const bool repeated = alike && !header.headings.empty() && header.headings == m_header.headings;
        const auto isTitle = [&](const CsvRecord& record) {
            return record.line < header.record.line && !isData(record) &&
                   !isCsvComment(record.text, dialect.separator);
        };
        if (repeated &&
            (std::ranges::none_of(gap, isTitle) || frequencyOn(run.front()) != m_firstFrequency)) {
            std::ranges::copy_if(
                both, std::back_inserter(sections.back().records),
                [&](const CsvRecord& record) { return &record >= run.data() || isData(record); });
        } else if (alike && !repeated && !startsTable(header, gap)) {
            sections.back().records.insert(sections.back().records.end(), both.begin(), both.end());
        } else {
            sections.push_back({{both.begin(), both.end()}, dialect});
            m_header = header;
            noteHeadings();
            m_firstFrequency = frequencyOn(run.front());
        }
        return true;
    }

    /// Lines below the last run are settings, unless data lie among them.
    void addRest(CsvRecords rest, std::vector<std::string>& notes)
    {
        std::vector<CsvRecord>& records = sections.back().records;
        if (std::ranges::any_of(rest, [&](const CsvRecord& record) { return isData(record); }))
            records.insert(records.end(), rest.begin(), rest.end());
        else if (!rest.empty())
            notes.push_back(fmt::format("The text from line {} on is not read as data.", rest.front().line));
    }

    [[nodiscard]] bool foundResponse() const
    {
        return m_quantities.contains(Quantity::Frequency) && m_sides.size() < 2 &&
               (m_quantities.contains(Quantity::Imaginary) || m_quantities.contains(Quantity::Phase));
    }

    std::vector<CsvSection> sections;

private:
    [[nodiscard]] std::vector<std::string_view> cellsOf(const CsvRecord& record) const
    {
        std::vector<std::string_view> cells;
        splitCsvCells(record.text, sections.back().dialect.separator, cells);
        return cells;
    }

    [[nodiscard]] bool isData(const CsvRecord& record) const
    {
        return isLineOfNumbers(record) && cellsOf(record).size() == sections.back().dialect.width;
    }

    [[nodiscard]] std::string_view frequencyOn(const CsvRecord& record) const
    {
        const std::vector<std::string_view> cells = cellsOf(record);
        return m_frequencyColumn < cells.size() ? cells[m_frequencyColumn] : std::string_view();
    }

    /// A lone line of words amid the data may be a header, or a mishap.
    [[nodiscard]] bool startsTable(const CsvHeader& header, CsvRecords gap) const
    {
        const auto namesAxis = [](const std::string& text) {
            const Heading heading = readHeading(text);
            return heading.quantity == Quantity::Frequency || isTimeName(heading.title);
        };
        return !header.headings.empty() &&
               std::ranges::none_of(gap, [&](const CsvRecord& record) { return isData(record); }) &&
               (std::ranges::any_of(header.headings, namesAxis) ||
                (gap.size() > 1 && !isCsvComment(header.record.text, sections.back().dialect.separator)));
    }

    void noteHeadings()
    {
        m_frequencyColumn = 0;
        for (std::size_t column = m_header.headings.size(); column-- > 0;) {
            const Heading heading = readHeading(m_header.headings[column]);
            m_quantities.insert(heading.quantity);
            if (heading.quantity == Quantity::Frequency)
                m_frequencyColumn = column;
            if (namesSide(heading.words))
                m_sides.insert(heading.words[0]);
        }
    }

    std::optional<char> m_separator;
    CsvHeader m_header; ///< of the last section, like the next two
    std::size_t m_frequencyColumn = 0;
    std::string_view m_firstFrequency;
    std::set<Quantity> m_quantities;
    std::set<std::string> m_sides;
};

/// Below a table without a header, further blocks of another width are settings.
void cutTextBelowBareTable(std::vector<CsvRecord>& records, CsvRecords table, std::optional<char> separator,
                           std::vector<std::string>& notes)
{
    const CsvDialect dialect = detectCsvDialect(table, separator);
    const auto end = records.begin() + (table.data() + table.size() - records.data());
    std::vector<std::string_view> cells;
    const auto isAsWide = [&](const CsvRecord& record) {
        splitCsvCells(record.text, dialect.separator, cells);
        return cells.size() >= dialect.width;
    };
    if (end == records.end() || dialect.width < 2 || std::any_of(end, records.end(), isAsWide))
        return;
    notes.push_back(fmt::format("The text from line {} on is not read as data.", end->line));
    records.erase(end, records.end());
}

} // namespace

std::vector<CsvSection> findCsvSections(std::vector<CsvRecord> records, std::optional<char> separator,
                                        std::vector<std::string>& notes)
{
    const std::vector<CsvRecords> runs = runsOfNumbers(records);
    const bool plain =
        runs.size() == 1 && runs[0].size() + 2 >= records.size() && &runs[0].back() == &records.back();
    SectionFinder finder(separator);
    const CsvRecord* next = records.data();
    for (const CsvRecords run : plain ? std::vector<CsvRecords>() : runs)
        if (finder.add({next, run.data()}, run))
            next = run.data() + run.size();
    if (finder.foundResponse()) {
        finder.addRest({next, records.data() + records.size()}, notes);
        return std::move(finder.sections);
    }
    if (finder.sections.empty() && !plain && !runs.empty())
        cutTextBelowBareTable(records, std::ranges::max(runs, {}, &CsvRecords::size), separator, notes);
    CsvDialect dialect = detectCsvDialect(records, separator);
    std::vector<CsvSection> whole;
    whole.push_back({std::move(records), std::move(dialect)});
    return whole;
}

} // namespace pagefit
