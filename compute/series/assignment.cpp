#include "compute/series/assignment.h"

#include <cmath>

namespace pagefit {

// The Hungarian method: each row joins by the shortest path, in costs less prices, to a column that is free.
std::vector<std::size_t> cheapestAssignment(std::span<const double> costs, std::size_t rows)
{
    const std::size_t columns = rows == 0 ? 0 : costs.size() / rows;
    const std::size_t start = columns; // a column that only holds the joining row
    const std::size_t nobody = rows;
    std::vector<double> rowPrice(rows);
    std::vector<double> columnPrice(columns + 1);
    std::vector<std::size_t> holder(columns + 1, nobody);
    for (std::size_t joining = 0; joining < rows; ++joining) {
        std::vector<double> distance(columns + 1, HUGE_VAL);
        std::vector<std::size_t> before(columns + 1, start);
        std::vector<bool> reached(columns + 1);
        std::size_t at = start;
        holder[start] = joining;
        while (holder[at] != nobody) {
            reached[at] = true;
            const std::size_t row = holder[at];
            std::size_t nearest = start;
            for (std::size_t column = 0; column < columns; ++column) {
                if (reached[column])
                    continue;
                if (const double way = costs[row * columns + column] - rowPrice[row] - columnPrice[column];
                    way < distance[column]) {
                    distance[column] = way;
                    before[column] = at;
                }
                if (nearest == start || distance[column] < distance[nearest])
                    nearest = column;
            }
            const double step = distance[nearest];
            for (std::size_t column = 0; column <= columns; ++column) {
                if (reached[column]) {
                    rowPrice[holder[column]] += step;
                    columnPrice[column] -= step;
                } else {
                    distance[column] -= step;
                }
            }
            at = nearest;
        }
        for (; at != start; at = before[at])
            holder[at] = holder[before[at]];
    }
    std::vector<std::size_t> chosen(rows);
    for (std::size_t column = 0; column < columns; ++column)
        if (holder[column] != nobody)
            chosen[holder[column]] = column;
    return chosen;
}

} // namespace pagefit
