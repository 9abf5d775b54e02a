#pragma once

#include "io/files/input_file.h"

#include <vector>

namespace pagefit {

/// The filled cells of a sheet. They cost what they hold, wherever they lie.
class SheetCells {
public:
    /// Rows and columns count from 1. False unless the cell comes after the last one.
    [[nodiscard]] bool add(std::size_t row, std::size_t column, std::string_view text);
    [[nodiscard]] std::size_t bytes() const { return m_text.size() + m_cells.size() * sizeof(Filled); }

    /// A line for each row from the first, with tabs between its cells. A few cells that lie far from all
    /// others are left out, with a note.
    [[nodiscard]] std::string text(const InputFile& file, std::vector<std::string>& notes) const;

private:
    struct Filled {
        std::uint32_t row;
        std::uint32_t column;
        std::size_t end; ///< in m_text
    };
    struct Extent {
        std::size_t first = 1;
        std::size_t last = 0;

        [[nodiscard]] bool holds(std::size_t place) const { return place >= first && place <= last; }
        [[nodiscard]] std::size_t size() const { return last + 1 - first; }
    };

    [[nodiscard]] Extent extentOfTable(std::uint32_t Filled::*axis, std::size_t longestGap) const;

    std::vector<Filled> m_cells;
    std::string m_text;
};

} // namespace pagefit
