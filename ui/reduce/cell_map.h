#pragma once

#include "compute/findings/residuals.h"
#include "ui/reduce/page_axis.h"

#include <array>
#include <memory>

namespace pagefit {

/// The indices [first, end).
struct PageStretch {
    std::size_t first = 0;
    std::size_t end = 0;

    bool operator==(const PageStretch&) const = default;
};

/// A number for each row of each page, under a pyramid of maxima. Any view of it reduces to pixels at a cost
/// that does not grow with the pages, and without losing a single large cell.
template <class Value>
class CellMap {
public:
    /// Where a tile has only NaN, or no cells.
    static constexpr float blank = -1;

    struct Tiles {
        std::vector<float> maxima;        ///< for each column in turn, one for each line
        std::vector<std::uint8_t> greyed; ///< for each column: whether it has no page that is covered
    };

    /// Borrows `cells`, which has `rows` values a page and none below zero, and `excited`.
    CellMap(std::shared_ptr<const PageAxis> axis, std::size_t rows, std::span<const Value> cells,
            std::span<const std::uint8_t> excited);

    [[nodiscard]] Value at(std::size_t page, std::size_t row) const { return m_cells[page * m_rows + row]; }

    /// `columns` are stretches of positions, and `lines` ascending stretches of rows. Where a column has
    /// covered pages, the others are passed over.
    [[nodiscard]] Tiles reduce(std::span<const PageStretch> columns, std::span<const PageStretch> lines,
                               PageCover cover) const;

private:
    void buildLevels(bool excited);
    /// Raises `maxima`, which starts at `firstRow`, to those of a node.
    void include(bool excited, std::size_t level, std::size_t index, std::size_t firstRow,
                 std::span<float> maxima) const;

    std::shared_ptr<const PageAxis> m_axis;
    std::size_t m_rows;
    std::span<const Value> m_cells;
    std::span<const std::uint8_t> m_excited;
    std::vector<std::size_t> m_excitedBefore;           ///< how many, for each position and the end
    std::array<std::vector<Buffer<float>>, 2> m_levels; ///< from level 1, for unexcited and excited pages
};

} // namespace pagefit
