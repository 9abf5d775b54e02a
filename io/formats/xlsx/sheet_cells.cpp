#include "io/formats/xlsx/sheet_cells.h"

#include "compute/base/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace pagefit {
namespace {

/// Gaps of more than a few screens part a stray cell from the table.
constexpr std::size_t longestRowGap = 256;
constexpr std::size_t longestColumnGap = 64;
/// More cells than this beyond a gap are data.
constexpr std::size_t mostStrayCells = 16;
/// An empty cell costs as much as a filled one once the table is read.
constexpr std::size_t mostEmptyCells = 1 << 22;
constexpr std::size_t mostEmptyForEachFilled = 16;

} // namespace

bool SheetCells::add(std::size_t row, std::size_t column, std::string_view text)
{
    const Filled cell{static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column), 0};
    if (!m_cells.empty() &&
        std::pair(cell.row, cell.column) <= std::pair(m_cells.back().row, m_cells.back().column))
        return false;
    const std::string_view quote = text.find('"') == std::string_view::npos ? "" : "\"";
    m_text += quote;
    for (const char letter : text)
        m_text.append(letter == '"' ? 2 : 1,
                      letter == '\t' || letter == '\n' || letter == '\r' ? ' ' : letter);
    m_text += quote;
    m_cells.emplace_back(cell).end = m_text.size();
    return true;
}

SheetCells::Extent SheetCells::extentOfTable(std::uint32_t Filled::*axis, std::size_t longestGap) const
{
    std::vector<std::uint32_t> places(m_cells.size());
    std::ranges::transform(m_cells, places.begin(), [&](const Filled& cell) { return cell.*axis; });
    const std::size_t few = std::min(mostStrayCells, (places.size() - 1) / 2);
    const auto ends = static_cast<std::ptrdiff_t>(few + 1);
    std::partial_sort(places.begin(), places.begin() + ends, places.end());
    const std::vector lowest(places.begin(), places.begin() + ends);
    std::partial_sort(places.begin(), places.begin() + ends, places.end(), std::greater());
    Extent extent{lowest.front(), places.front()};
    for (std::size_t outside = 1; outside <= few; ++outside) {
        if (lowest[outside] - lowest[outside - 1] > longestGap)
            extent.first = lowest[outside];
        if (places[outside - 1] - places[outside] > longestGap)
            extent.last = places[outside];
    }
    return extent;
}

std::string SheetCells::text(const InputFile& file, std::vector<std::string>& notes) const
{
    if (m_cells.empty())
        return {};
    const Extent rows = extentOfTable(&Filled::row, longestRowGap);
    Extent columns = extentOfTable(&Filled::column, longestColumnGap);
    // Columns without a header are known by their numbers.
    columns.first = columns.first <= longestColumnGap ? 1 : columns.first;
    if (rows.size() * columns.size() > mostEmptyCells + mostEmptyForEachFilled * m_cells.size())
        file.refuse(fmt::format(
            "a sheet has {} scattered over {} and {}. Put the table on a sheet of its own.",
            counted(m_cells.size(), "cell"), counted(rows.size(), "row"), counted(columns.size(), "column")));
    file.requireMemory(2 * bytes() + rows.size() * columns.size(), "reading it");

    std::string all(rows.first - 1, '\n');
    std::size_t row = rows.first;
    std::size_t column = columns.first;
    const auto endRow = [&] {
        all.append(columns.last - std::exchange(column, columns.first), '\t') += '\n';
        ++row;
    };
    std::vector<const Filled*> strays;
    for (std::size_t start = 0; const Filled& cell : m_cells) {
        const std::size_t begin = std::exchange(start, cell.end);
        if (!rows.holds(cell.row) || !columns.holds(cell.column)) {
            strays.push_back(&cell);
            continue;
        }
        while (row < cell.row)
            endRow();
        all.append(cell.column - std::exchange(column, cell.column), '\t')
            .append(m_text, begin, cell.end - begin);
    }
    endRow();
    if (!strays.empty())
        notes.push_back(fmt::format("Not read, as far from the table: {}, from row {}, column {}.",
                                    counted(strays.size(), "cell"), strays[0]->row, strays[0]->column));
    return all;
}

} // namespace pagefit
