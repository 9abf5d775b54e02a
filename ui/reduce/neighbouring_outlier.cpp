#include "ui/reduce/neighbouring_outlier.h"

namespace pagefit {

std::optional<Cell> neighbouringOutlier(const Fit& fit, const PageAxis& axis, std::optional<Cell> from,
                                        bool forwards, bool straysOnly)
{
    const std::size_t rows = fit.shape.rows;
    const std::size_t cells = fit.outlier.size();
    std::size_t place = from ? axis.positionOf(from->page) * rows + from->row : (forwards ? cells - 1 : 0);
    for (std::size_t step = 0; step < cells; ++step) {
        place = (forwards ? place + 1 : place + cells - 1) % cells;
        const Cell cell{axis.pageAt(place / rows), place % rows};
        if (fit.outlier[cell.page * rows + cell.row] != 0 && fit.excited[cell.page] != 0 &&
            !(straysOnly && isSuspectRow(fit, cell.row)))
            return cell;
    }
    return std::nullopt;
}

} // namespace pagefit
