#include "io/formats/csv/table.h"

#include "compute/base/parallel.h"
#include "io/files/text.h"
#include "io/formats/csv/cells.h"
#include "io/formats/csv/dates.h"
#include "io/formats/csv/paging.h"
#include "io/formats/csv/preamble.h"
#include "io/source/array_names.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>
#include <set>

namespace pagefit {
namespace {

constexpr std::size_t noCsvLine = std::numeric_limits<std::size_t>::max();

/// How many cells of a column are of each kind, and the first of each.
struct CellTally {
    std::array<std::size_t, 4> counts{};
    std::array<std::size_t, 4> firsts{noCsvLine, noCsvLine, noCsvLine, noCsvLine};

    [[nodiscard]] std::size_t count(CsvCell::Kind kind) const
    {
        return counts[static_cast<std::size_t>(kind)];
    }
    [[nodiscard]] std::size_t first(CsvCell::Kind kind) const
    {
        return firsts[static_cast<std::size_t>(kind)];
    }
    void add(std::size_t kind, std::size_t cells, std::size_t line)
    {
        counts[kind] += cells;
        firsts[kind] = std::min(firsts[kind], line);
    }
};

struct ParsedColumn {
    Buffer<double> real;
    Buffer<double> imaginary;
    std::once_flag becomesComplex;
    CellTally tally;
};

class CsvTableReader {
public:
    CsvTableReader(const InputFile& file, CsvSection section, std::span<const CsvRecord> emptyLines)
        : m_file(file), m_records(std::move(section.records)), m_dialect(std::move(section.dialect))
    {
        if (m_records.empty())
            return;
        m_textSize = m_records.back().text.data() - m_records.front().text.data();
        m_emptyLines.assign(
            std::ranges::lower_bound(emptyLines, m_records.front().line, {}, &CsvRecord::line),
            std::ranges::lower_bound(emptyLines, m_records.back().line, {}, &CsvRecord::line));
    }

    CsvTable read(const Progress& progress)
    {
        if (m_dialect.numeric.size() > maxCsvColumns)
            m_file.refuse(fmt::format("it has more than {} columns. Write one line for each page and row.",
                                      maxCsvColumns));
        if (!m_dialect.numeric.empty()) {
            m_header = findCsvHeader(m_records, m_dialect);
            m_table.notes = m_header.notes;
            nameChannelsFromPreamble(m_records, m_dialect, m_header);
            auto [rates, source, conditions] = readCsvSettings(m_records, m_dialect, m_header);
            m_table.rates = std::move(rates);
            m_table.source = std::move(source);
            m_table.conditions = std::move(conditions);
            keepDataLines();
        }
        if (m_dialect.numeric.empty() || m_records.empty())
            m_file.refuse("it holds text, but no line of numbers. Save a table with a header and data.");
        nameColumns();
        restoreEmptyLines();
        std::vector<ParsedColumn> parsed = parse(progress);
        for (std::size_t column = 0; column < parsed.size(); ++column)
            finishColumn(column, parsed[column]);
        noteMissingCells(parsed);
        for (const CsvRecord& record : m_records)
            m_table.lines.push_back(record.line);
        return std::move(m_table);
    }

private:
    [[nodiscard]] std::vector<std::string_view> cellsOf(const CsvRecord& record) const
    {
        std::vector<std::string_view> cells;
        splitCsvCells(record.text, m_dialect.separator, cells);
        return cells;
    }

    /// Such as "End of data", or a line of totals.
    [[nodiscard]] bool isFooter(const CsvRecord& record) const
    {
        const std::vector<std::string_view> cells = cellsOf(record);
        const std::string label = lowerCase(cells.front());
        for (const std::string_view word : {"total", "sum", "mean", "average"})
            if (label.starts_with(word))
                return true;
        const auto isFilled = [](std::string_view cell) { return !cell.empty(); };
        const auto filled = static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), isFilled));
        const auto isNumber = [&](std::string_view cell) {
            return parseCsvCell(cell, m_dialect.decimalMark).isNumeric();
        };
        const bool startsWithWord = label.size() > 2 && label[0] >= '*' &&
                                    label.find_first_of("0123456789") > 1 && !isNumber(cells.front());
        return startsWithWord &&
               (m_dialect.numeric.front()
                    ? filled < m_dialect.numeric.size() || std::none_of(cells.begin(), cells.end(), isNumber)
                    : filled == 1);
    }

    /// Only # and % put a line of numbers out of use. Other marks before one are a flag in a column of text.
    [[nodiscard]] bool isComment(const CsvRecord& record) const
    {
        if (!isCsvComment(record.text, m_dialect.separator))
            return false;
        const std::vector<std::string_view> cells = cellsOf(record);
        const char mark = trimmed(record.text).front();
        return mark == '#' || mark == '%' || m_dialect.numeric.front() ||
               cells.size() < m_dialect.numeric.size() ||
               !parseCsvCell(cells[m_dialect.numeric.size() - 1], m_dialect.decimalMark).isNumeric();
    }

    /// A line drawn across the table. One dash for each column is a line of missing values instead.
    [[nodiscard]] bool isRule(const CsvRecord& record) const
    {
        const std::string_view text = trimmed(record.text);
        if (text.size() <= 2 || text.find_first_not_of("-=_+| ") != std::string_view::npos)
            return false;
        const std::vector<std::string_view> cells = cellsOf(record);
        return cells.size() != m_dialect.numeric.size() ||
               std::any_of(cells.begin(), cells.end(), [](std::string_view cell) { return cell != "-"; });
    }

    /// Whether a column gives each line its place, so that a lost line would show.
    [[nodiscard]] bool hasPlacingColumn() const
    {
        const auto holdsNumbers = [&](const CsvColumn* key) {
            if (key == nullptr)
                return false;
            const auto index = static_cast<std::size_t>(key - m_table.columns.data());
            return index < m_dialect.numeric.size() && m_dialect.numeric[index];
        };
        const CsvKeys keys = findCsvKeys(m_table);
        // T is as often a torque or a temperature.
        const bool timed =
            holdsNumbers(keys.time) && (keys.time->channel.name != "T" || secondsIn(keys.time->channel.unit));
        return timed || holdsNumbers(keys.page) || holdsNumbers(keys.frequency) || holdsNumbers(keys.row);
    }

    /// Amid the data, a line of empty cells is a sample. It joins the records with no text.
    void restoreEmptyLines()
    {
        std::erase_if(m_emptyLines, [&](const CsvRecord& empty) {
            return empty.line < m_records.front().line || empty.line > m_records.back().line;
        });
        // In a single column an empty cell is a blank line, unless the whole file is double-spaced.
        if (m_table.columns.size() > 1 || m_emptyLines.size() + 1 >= m_records.size())
            std::erase_if(m_emptyLines, [&](const CsvRecord& empty) {
                return cellsOf(empty).size() < 2 && trimmed(empty.text).empty();
            });
        if (m_emptyLines.empty())
            return;
        if (hasPlacingColumn()) {
            m_table.notes.push_back(
                fmt::format("Lines of only separators are passed over, the first on line {}.",
                            m_emptyLines.front().line));
            return;
        }
        const auto filled = static_cast<std::ptrdiff_t>(m_records.size());
        m_records.reserve(m_records.size() + m_emptyLines.size());
        for (const CsvRecord& empty : m_emptyLines)
            m_records.push_back({.line = empty.line});
        std::inplace_merge(m_records.begin(), m_records.begin() + filled, m_records.end(),
                           [](const CsvRecord& x, const CsvRecord& y) { return x.line < y.line; });
    }

    void keepDataLines()
    {
        if (m_header.columns.empty() && m_header.firstData > 0 && m_header.firstData < m_records.size())
            m_table.notes.push_back(fmt::format("The table has no header, and starts on line {}.",
                                                m_records[m_header.firstData].line));
        m_records.erase(m_records.begin(),
                        m_records.begin() + static_cast<std::ptrdiff_t>(m_header.firstData));
        const std::string_view header = trimmed(m_header.record.text);
        std::erase_if(m_records, [&](const CsvRecord& record) {
            return isComment(record) || trimmed(record.text) == header || isRule(record);
        });
        std::size_t footer = 0;
        for (; m_records.size() > 1 && isFooter(m_records.back()); m_records.pop_back())
            footer = m_records.back().line;
        if (footer > 0)
            m_table.notes.push_back(fmt::format("The text from line {} on is not read as data.", footer));
    }

    void nameColumns()
    {
        std::vector<Channel> channels = m_header.columns;
        m_table.hasHeader = !channels.empty();
        if (!m_table.hasHeader)
            channels.resize(std::max(m_dialect.numeric.size(), cellsOf(m_records.front()).size()));
        else if (channels.size() + 1 == m_dialect.numeric.size() && holdsRowLabels()) {
            channels.insert(channels.begin(), Channel());
            m_header.headings.insert(m_header.headings.begin(), "");
        }
        m_header.headings.resize(channels.size());
        if (channels.size() > maxCsvColumns)
            channels.resize(maxCsvColumns);
        std::set<std::string> taken;
        for (Channel& channel : channels) {
            if (channel.name.empty() || !taken.insert(channel.name).second)
                channel.name += fmt::format("#{}", m_table.columns.size() + 1);
            m_table.columns.push_back(
                {.channel = channel, .heading = m_header.headings[m_table.columns.size()]});
        }
        for (std::size_t column = 0; column < std::min(m_header.aliases.size(), channels.size()); ++column)
            m_table.columns[column].alias = m_header.aliases[column];
    }

    /// Whether the first column, which has no name, is text or counts the lines.
    [[nodiscard]] bool holdsRowLabels() const
    {
        const auto first = parseCount(cellsOf(m_records.front()).front());
        return !m_dialect.numeric.front() ||
               (first && parseCount(cellsOf(m_records.back()).front()) == *first + m_records.size() - 1);
    }

    /// Cells that are missing at the end are harmless only in columns of text.
    [[nodiscard]] bool hasRightLength(const std::vector<std::string_view>& cells) const
    {
        const std::size_t columns = m_table.columns.size();
        return cells.size() >= m_dialect.numeric.size() &&
               std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(std::min(columns, cells.size())),
                           cells.end(), [](std::string_view cell) { return cell.empty(); });
    }

    [[noreturn]] void refuseLength(const CsvRecord& record) const
    {
        const std::size_t cells = cellsOf(record).size();
        const std::size_t columns = m_table.columns.size();
        const bool cut = cells < columns && &record == &m_records.back();
        m_file.refuse(fmt::format("line {} has too {} cells: {}, where the table has {} columns. {}",
                                  record.line, cells < columns ? "few" : "many", cells, columns,
                                  cut ? "The file seems truncated. Copy or save it again."
                                      : "Give every line one cell for each column."));
    }

    std::vector<ParsedColumn> parse(const Progress& progress) const
    {
        const std::size_t lines = m_records.size();
        const std::size_t columns = m_table.columns.size();
        for (const CsvRecord& record : m_records)
            if (!record.text.empty() && record.text.size() + 1 < m_dialect.numeric.size())
                refuseLength(record);
        m_file.requireMemory(m_textSize + lines * (sizeof(CsvRecord) + columns * sizeof(double)),
                             "reading it");
        std::vector<ParsedColumn> parsed(columns);
        for (ParsedColumn& column : parsed)
            column.real.resize(lines);

        std::mutex mutex;
        std::size_t firstMisfit = noCsvLine;
        std::atomic<std::size_t> done = 0;
        constexpr std::size_t linesPerReport = 4096;
        parallelFor(lines, linesPerReport, [&](std::size_t begin, std::size_t end) {
            std::vector<CellTally> tallies(columns);
            std::vector<std::string_view> cells;
            std::size_t line = begin;
            for (; line < end; ++line) {
                if (line % linesPerReport == 0)
                    progress.report("Reading", static_cast<double>(done.fetch_add(linesPerReport)) /
                                                   static_cast<double>(lines));
                splitCsvCells(m_records[line].text, m_dialect.separator, cells);
                if (!m_records[line].text.empty() && !hasRightLength(cells))
                    break;
                cells.resize(columns);
                for (std::size_t column = 0; column < columns; ++column)
                    parseCell(cells[column], line, parsed[column], tallies[column]);
            }
            const std::lock_guard lock(mutex);
            firstMisfit = std::min(firstMisfit, line < end ? line : noCsvLine);
            for (std::size_t column = 0; column < columns; ++column)
                for (std::size_t kind = 0; kind < tallies[column].counts.size(); ++kind)
                    parsed[column].tally.add(kind, tallies[column].counts[kind],
                                             tallies[column].firsts[kind]);
        });
        if (firstMisfit != noCsvLine)
            refuseLength(m_records[firstMisfit]);
        return parsed;
    }

    void parseCell(std::string_view text, std::size_t line, ParsedColumn& column, CellTally& tally) const
    {
        const CsvCell cell = parseCsvCell(text, m_dialect.decimalMark);
        tally.add(static_cast<std::size_t>(cell.kind), 1, line);
        column.real[line] = cell.value.real();
        if (cell.value.imag() == 0)
            return;
        std::call_once(column.becomesComplex, [&] { column.imaginary.assign(column.real.size(), 0); });
        column.imaginary[line] = cell.value.imag();
    }

    [[nodiscard]] std::string placeOf(std::size_t line, std::size_t column) const
    {
        return fmt::format("line {}, column {} ({})", m_records[line].line, column + 1,
                           m_table.columns[column].channel.name);
    }

    [[nodiscard]] std::string quotedCell(std::size_t line, std::size_t column) const
    {
        return fmt::format("{} holds '{}'", placeOf(line, column),
                           plainText(cellsOf(m_records[line])[column].substr(0, 40)));
    }

    /// 1,234 is surely in thousands only among smaller whole numbers, in a table whose decimal mark is plain.
    [[nodiscard]] bool showsThousands(const ParsedColumn& parsed) const
    {
        return m_dialect.decimalMarkIsSure && parsed.tally.count(CsvCell::Kind::Number) > 0 &&
               std::none_of(parsed.real.begin(), parsed.real.end(),
                            [](double value) { return value > std::floor(value); });
    }

    /// Leaves alone a column that is mostly other text.
    void readClockColumn(std::size_t index)
    {
        const std::size_t lines = m_records.size();
        std::vector<std::string_view> cells;
        const auto cellAt = [&](std::size_t line) {
            splitCsvCells(m_records[line].text, m_dialect.separator, cells);
            return index < cells.size() ? cells[index] : std::string_view();
        };
        if (!ClockCells().next(cellAt(0)) && !ClockCells().next(cellAt(lines - 1)))
            return;
        ClockCells clock;
        Buffer<double> seconds;
        std::size_t firstBad = noCsvLine;
        for (std::size_t line = 0; line < lines; ++line) {
            if (const auto time = clock.next(cellAt(line)))
                seconds.push_back(*time);
            else
                firstBad = std::min(firstBad, line);
        }
        CsvColumn& column = m_table.columns[index];
        column.hasBadTime = firstBad != noCsvLine && 2 * seconds.size() > lines;
        if (firstBad == noCsvLine)
            column.seconds = std::make_shared<Buffer<double>>(std::move(seconds));
        else if (column.hasBadTime)
            column.problem = fmt::format("{} holds '{}', which is not a time. Enter one there",
                                         placeOf(firstBad, index), plainText(cellAt(firstBad).substr(0, 40)));
    }

    [[nodiscard]] bool isMeantForTimes(std::size_t index) const
    {
        const auto& [name, unit, node, direction] = m_table.columns[index].channel;
        return namesTimes(name, unit) ||
               (index == 0 && m_dialect.numeric[0] && (name == "#1" || secondsIn(unit)));
    }

    void finishColumn(std::size_t index, ParsedColumn& parsed)
    {
        using enum CsvCell::Kind;
        CsvColumn& column = m_table.columns[index];
        const CellTally& tally = parsed.tally;
        if (tally.count(Number) + tally.count(Ambiguous) == 0) {
            column.isText = true;
            column.problem = tally.count(Text) > 0
                                 ? quotedCell(tally.first(Text), index) + ", and the column has no number"
                                 : fmt::format("column {} ({}) is empty", index + 1, column.channel.name);
            readClockColumn(index);
        } else if (tally.count(Text) > 0) {
            column.problem = quotedCell(tally.first(Text), index) +
                             ", which is not a number. Enter a number there, or leave the cell empty";
        } else if (tally.count(Ambiguous) > 0 && !showsThousands(parsed)) {
            column.problem = quotedCell(tally.first(Ambiguous), index) +
                             ", whose mark could be decimal or for thousands. Save the table with one "
                             "decimal mark and no digit grouping";
        } else {
            column.real = std::make_shared<Buffer<double>>(std::move(parsed.real));
            if (!parsed.imaginary.empty())
                column.imaginary = std::make_shared<Buffer<double>>(std::move(parsed.imaginary));
        }
        if (!column.real && !column.isText)
            column.hasBadTime = isMeantForTimes(index) && 2 * tally.count(Text) < m_records.size();
    }

    void noteMissingCells(const std::vector<ParsedColumn>& parsed)
    {
        std::size_t count = 0;
        std::pair<std::size_t, std::size_t> first{noCsvLine, 0};
        for (std::size_t column = 0; column < parsed.size(); ++column)
            if (m_table.columns[column].real) {
                count += parsed[column].tally.count(CsvCell::Kind::Missing);
                first = std::min(first, {parsed[column].tally.first(CsvCell::Kind::Missing), column});
            }
        if (count > 0)
            m_table.notes.push_back(
                fmt::format("{} read as NaN, {} {}.",
                            count == 1 ? "An empty cell is" : fmt::format("{} empty cells are", count),
                            count == 1 ? "on" : "the first on", placeOf(first.first, first.second)));
    }

    const InputFile& m_file;
    std::size_t m_textSize = 0;
    std::vector<CsvRecord> m_emptyLines;
    std::vector<CsvRecord> m_records;
    CsvDialect m_dialect;
    CsvHeader m_header;
    CsvTable m_table;
};

} // namespace

CsvTable readCsvTable(const InputFile& file, CsvSection section, std::span<const CsvRecord> emptyLines,
                      const Progress& progress)
{
    return CsvTableReader(file, std::move(section), emptyLines).read(progress);
}

} // namespace pagefit
