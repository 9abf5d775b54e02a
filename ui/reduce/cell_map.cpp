#include "ui/reduce/cell_map.h"

#include "compute/base/lanes.h"
#include "compute/base/parallel.h"
#include "ui/reduce/pyramid.h"

#include <algorithm>

namespace pagefit {
namespace {

template <class Value>
void raiseMaxima(std::span<float> maxima, const Value* values)
{
    const simd::ScalableTag<float> floats;
    constexpr std::size_t lanes = simd::MaxLanes(floats);
    const auto load = [&](const Value* from) {
        const auto stored = simd::LoadU(simd::Rebind<Value, decltype(floats)>(), from);
        if constexpr (std::is_same_v<Value, float>)
            return stored;
        else
            return simd::ConvertTo(floats, simd::PromoteTo(simd::RebindToSigned<decltype(floats)>(), stored));
    };
    // In this order both loops pass over NaN.
    std::size_t row = 0;
    for (; row + lanes <= maxima.size(); row += lanes) {
        const auto known = simd::LoadU(floats, &maxima[row]);
        const auto given = load(values + row);
        simd::StoreU(simd::IfThenElse(simd::Lt(known, given), given, known), floats, &maxima[row]);
    }
    for (; row < maxima.size(); ++row)
        maxima[row] = std::max(maxima[row], static_cast<float>(values[row]));
}

} // namespace

template <class Value>
CellMap<Value>::CellMap(std::shared_ptr<const PageAxis> axis, std::size_t rows, std::span<const Value> cells,
                        std::span<const std::uint8_t> excited)
    : m_axis(std::move(axis)), m_rows(rows), m_cells(cells), m_excited(excited),
      m_excitedBefore(m_axis->size() + 1)
{
    for (std::size_t position = 0; position < m_axis->size(); ++position)
        m_excitedBefore[position + 1] =
            m_excitedBefore[position] + (excited[m_axis->pageAt(position)] != 0 ? 1 : 0);
    if (m_excitedBefore.back() > 0)
        buildLevels(true);
    if (m_excitedBefore.back() < m_axis->size())
        buildLevels(false);
}

template <class Value>
void CellMap<Value>::buildLevels(bool excited)
{
    auto& levels = m_levels[excited ? 1 : 0];
    for (std::size_t count = m_axis->size() / pyramidFanOut; count > 0; count /= pyramidFanOut) {
        Buffer<float> level(count * m_rows);
        parallelFor(count, 16384 / m_rows, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index) {
                const auto maxima = std::span(level).subspan(index * m_rows, m_rows);
                std::ranges::fill(maxima, blank);
                for (std::size_t child = 0; child < pyramidFanOut; ++child)
                    include(excited, levels.size(), index * pyramidFanOut + child, 0, maxima);
            }
        });
        levels.push_back(std::move(level));
    }
}

template <class Value>
void CellMap<Value>::include(bool excited, std::size_t level, std::size_t index, std::size_t firstRow,
                             std::span<float> maxima) const
{
    if (level > 0)
        raiseMaxima(maxima, &m_levels[excited ? 1 : 0][level - 1][index * m_rows + firstRow]);
    else if (const std::size_t page = m_axis->pageAt(index); (m_excited[page] != 0) == excited)
        raiseMaxima(maxima, &m_cells[page * m_rows + firstRow]);
}

template <class Value>
typename CellMap<Value>::Tiles CellMap<Value>::reduce(std::span<const PageStretch> columns,
                                                      std::span<const PageStretch> lines,
                                                      PageCover cover) const
{
    Tiles tiles{std::vector<float>(columns.size() * lines.size()), std::vector<std::uint8_t>(columns.size())};
    if (lines.empty())
        return tiles;
    const std::size_t firstRow = lines.front().first;
    const std::size_t rows = lines.back().end - firstRow;
    parallelFor(columns.size(), 65536 / rows, [&](std::size_t begin, std::size_t end) {
        std::vector<float> maxima(rows);
        for (std::size_t column = begin; column < end; ++column) {
            const PageStretch pages = columns[column];
            const std::size_t excited = m_excitedBefore[pages.end] - m_excitedBefore[pages.first];
            const bool withUnexcited =
                excited < pages.end - pages.first && (excited == 0 || cover == PageCover::All);
            std::ranges::fill(maxima, blank);
            visitPyramid(pages.first, pages.end, [&](std::size_t level, std::size_t index) {
                if (excited > 0)
                    include(true, level, index, firstRow, maxima);
                if (withUnexcited)
                    include(false, level, index, firstRow, maxima);
            });
            tiles.greyed[column] = excited == 0 && cover == PageCover::Excited ? 1 : 0;
            for (std::size_t line = 0; line < lines.size(); ++line)
                tiles.maxima[column * lines.size() + line] =
                    *std::max_element(maxima.data() + (lines[line].first - firstRow),
                                      maxima.data() + (lines[line].end - firstRow));
        }
    });
    return tiles;
}

template class CellMap<float>;
template class CellMap<std::uint8_t>;

} // namespace pagefit
