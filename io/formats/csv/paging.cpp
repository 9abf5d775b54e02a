#include "io/formats/csv/paging.h"

#include "compute/base/errors.h"
#include "io/files/text.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace pagefit {
namespace {

/// "page" for "Page No." and "page_index"
std::string keyWordOf(const CsvColumn& column)
{
    std::string word = lettersOf(column.channel.name);
    for (const std::string_view ending : {"number", "index", "idx", "num", "no", "nr", "id", "s"})
        if (word.size() > ending.size() && word.ends_with(ending))
            return word.substr(0, word.size() - ending.size());
    return word;
}

/// A spreadsheet with merged cells gives the value on the first line of a page only.
std::vector<double> keyValues(const CsvTable& table, const CsvColumn* column, bool fillDown)
{
    if (column == nullptr)
        return {};
    if (!column->real)
        throw InputError(column->problem);
    std::vector<double> values(column->real->begin(), column->real->end());
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::isnan(values[i]) && i > 0 && fillDown)
            values[i] = values[i - 1];
        if (!std::isfinite(values[i]) || (column->imaginary && (*column->imaginary)[i] != 0))
            throw InputError(fmt::format("line {} has no real number in column {}. Enter one there",
                                         table.lines[i], column->channel.name));
    }
    return values;
}

/// Without a page or frequency column, a page ends where its first row number comes again.
std::vector<double> pagesFromRows(const std::vector<double>& rows, std::size_t lines)
{
    std::vector<double> pages(lines, 1);
    std::map<double, double> timesSeen;
    for (std::size_t i = 0; i < rows.size(); ++i)
        pages[i] = ++timesSeen[rows[i]];
    return pages;
}

class CsvPager {
public:
    CsvPager(const CsvTable& table, const CsvKeys& keys) : m_table(table), m_keys(keys)
    {
        const bool byNumber = keys.page != nullptr && !(keys.page->isText && keys.frequency != nullptr);
        m_pageColumn = byNumber ? keys.page : keys.frequency;
        if (keys.row != nullptr && !keys.row->isText)
            m_rows = keyValues(table, keys.row, false);
        m_pages = m_pageColumn != nullptr ? keyValues(table, m_pageColumn, true)
                                          : pagesFromRows(m_rows, table.lines.size());
    }

    CsvPaging arrange()
    {
        sortLines();
        countRows();
        requireDistinctRows();
        requireSameRows();
        if (m_keys.frequency != nullptr)
            readAxis();
        return std::move(m_paging);
    }

private:
    [[nodiscard]] std::string pageName(std::size_t line) const
    {
        return fmt::format(
            "{} {}",
            m_pageColumn != nullptr && m_pageColumn == m_keys.frequency ? "the page at frequency" : "page",
            m_pages[line]);
    }

    void sortLines()
    {
        std::vector<std::size_t>& order = m_paging.order;
        order.resize(m_pages.size());
        std::iota(order.begin(), order.end(), 0);
        // A sweep from high to low keeps its order.
        const double direction =
            m_pageColumn == m_keys.frequency && std::is_sorted(m_pages.rbegin(), m_pages.rend()) ? -1 : 1;
        const auto before = [&](std::size_t x, std::size_t y) {
            return m_pages[x] != m_pages[y] ? direction * m_pages[x] < direction * m_pages[y]
                                            : !m_rows.empty() && m_rows[x] < m_rows[y];
        };
        if (!std::is_sorted(order.begin(), order.end(), before))
            std::stable_sort(order.begin(), order.end(), before);
    }

    void countRows()
    {
        std::vector<std::pair<std::size_t, std::size_t>> pages; // first line, and number of rows
        for (const std::size_t line : m_paging.order) {
            if (pages.empty() || m_pages[line] != m_pages[pages.back().first])
                pages.emplace_back(line, 0);
            ++pages.back().second;
        }
        std::map<std::size_t, std::size_t> pagesWithRows;
        for (const auto& page : pages)
            ++pagesWithRows[page.second];
        m_paging.pages = pages.size();
        m_paging.rows = std::max_element(pagesWithRows.rbegin(), pagesWithRows.rend(), [](auto x, auto y) {
                            return x.second < y.second;
                        })->first;
        for (const auto& [line, rows] : pages)
            if (rows != m_paging.rows)
                throw InputError(fmt::format("the row counts differ: {}, from line {}, has {} and most "
                                             "others have {}. Give every page the same rows",
                                             pageName(line), m_table.lines[line], rows, m_paging.rows));
    }

    void requireDistinctRows() const
    {
        const std::vector<std::size_t>& order = m_paging.order;
        for (std::size_t i = 0; i < order.size() && !m_rows.empty(); ++i)
            if (i % m_paging.rows > 0 && m_rows[order[i]] == m_rows[order[i - 1]])
                throw InputError(fmt::format("lines {} and {} are both row {} of {}. Delete or renumber one",
                                             m_table.lines[order[i - 1]], m_table.lines[order[i]],
                                             m_rows[order[i]], pageName(order[i])));
    }

    void requireSameRows() const
    {
        const std::vector<std::size_t>& order = m_paging.order;
        std::size_t odd = 0;
        while (odd < m_rows.size() && m_rows[order[odd]] == m_rows[order[odd % m_paging.rows]])
            ++odd;
        if (odd == m_rows.size())
            return;
        // Numbers that run on through the table, and so never come twice, only give the order.
        std::vector<double> sorted = m_rows;
        std::sort(sorted.begin(), sorted.end());
        if (std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end())
            return;
        const std::size_t line = order[odd];
        const std::size_t model = order[odd % m_paging.rows];
        throw InputError(fmt::format("the row numbers differ: {} has row {}, on line {}, where {} has row "
                                     "{}. Give every page the same rows",
                                     pageName(line), m_rows[line], m_table.lines[line], pageName(model),
                                     m_rows[model]));
    }

    void readAxis()
    {
        const CsvColumn& column = *m_keys.frequency;
        if (!column.real)
            throw InputError(column.problem);
        for (std::size_t page = 0; page < m_paging.pages; ++page) {
            std::optional<std::size_t> first;
            for (const std::size_t line :
                 std::span(m_paging.order).subspan(page * m_paging.rows, m_paging.rows)) {
                const double value = (*column.real)[line];
                if (!first && std::isfinite(value))
                    first = line;
                // A measured frequency wanders a little from row to row.
                if (first && std::abs(value - (*column.real)[*first]) > 1e-3 * std::abs(value))
                    throw InputError(fmt::format("{} has two values of {}, on lines {} and {}. Give each "
                                                 "page one, or rename the column",
                                                 pageName(line), column.channel.name, m_table.lines[*first],
                                                 m_table.lines[line]));
            }
            if (!first)
                throw InputError(fmt::format("{} has no {}. Enter one",
                                             pageName(m_paging.order[page * m_paging.rows]),
                                             column.channel.name));
            m_paging.axis.push_back((*column.real)[*first]);
        }
    }

    const CsvTable& m_table;
    const CsvKeys& m_keys;
    const CsvColumn* m_pageColumn = nullptr;
    std::vector<double> m_pages;
    std::vector<double> m_rows;
    CsvPaging m_paging;
};

} // namespace

CsvKeys findCsvKeys(const CsvTable& table)
{
    CsvKeys keys;
    for (const CsvColumn& column : table.columns) {
        const std::string word = keyWordOf(column);
        const auto rank = frequencyNameRank(column.channel.name);
        // F in newtons is a force.
        const bool inHertz = lowerCase(column.channel.unit).ends_with("hz");
        const bool isFrequency =
            rank && (inHertz || column.channel.unit.empty() || column.channel.name.size() > 1);
        if (isFrequency &&
            (keys.frequency == nullptr || rank < frequencyNameRank(keys.frequency->channel.name)))
            keys.frequency = &column;
        else if (keys.page == nullptr && (word == "page" || word == "seite"))
            keys.page = &column;
        else if (keys.row == nullptr &&
                 (word == "row" || word == "experiment" || word == "exp" || word == "zeile"))
            keys.row = &column;
        else if (keys.time == nullptr && isTimeName(column.channel.name))
            keys.time = &column;
    }
    return keys;
}

CsvPaging arrangeCsvLines(const CsvTable& table, const CsvKeys& keys)
{
    return CsvPager(table, keys).arrange();
}

} // namespace pagefit
