#pragma once

#include "io/import/pages/roles.h"

/// Which axis of each array counts pages, rows and columns.
namespace pagefit {

enum class AxisRole { Page, Row, Column };

/// An array seen as pages. A role that no axis has counts 1, and several axes of pages are a grid.
struct ArrayAsPages {
    std::shared_ptr<Array> array;
    std::vector<AxisRole> roles;

    [[nodiscard]] std::size_t count(AxisRole role) const;
    /// The axes that count pages, slowest first: the last is the fastest in NumPy, and the first in MATLAB.
    [[nodiscard]] std::vector<std::size_t> pageAxes() const;
    /// The lengths of those that are longer than 1, in the array's order.
    [[nodiscard]] std::vector<std::size_t> grid() const;
};

using PagedSide = std::vector<ArrayAsPages>;

[[nodiscard]] std::size_t columnsOf(const PagedSide& side);

struct Arrangement {
    PagedSide a;
    PagedSide b;
    Layout layout = Layout::PagesFirst;
    Shape shape; ///< as stored, so a Toeplitz A has one column
    std::shared_ptr<Array> axis;
    std::vector<std::string> notes;
    bool oneA = false; ///< `a` has one page, which serves all of `b`
    std::vector<Finding> findings;
};

/// `axes` are the candidates for the axis, best first. Throws ChoiceNeeded where two layouts are plausible,
/// and InputError where the sizes disagree.
[[nodiscard]] Arrangement arrangePages(const Source& source, const Sides& sides, const Arrays& axes,
                                       const ArrayChoice& choice);

/// Takes an array of two axes as one matrix, or with `paged` as pages of one column.
[[nodiscard]] ArrayAsPages seeAsPages(std::shared_ptr<Array> array, Layout layout, bool paged);

} // namespace pagefit
