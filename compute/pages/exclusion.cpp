#include "compute/pages/exclusion.h"

#include "compute/base/errors.h"

#include <fmt/core.h>

namespace pagefit {

std::vector<std::uint8_t> exclusionFlags(const Pages& pages, const std::set<std::size_t>& rows)
{
    if (rows.empty())
        return {};
    if (pages.toeplitz)
        throw InputError("Rows of a Toeplitz page cannot be excluded, since it would no longer be Toeplitz.");
    if (*rows.rbegin() >= pages.shape.rows)
        throw InputError(fmt::format("Row {} cannot be excluded: there are only {} rows.", *rows.rbegin() + 1,
                                     pages.shape.rows));
    if (rows.size() == pages.shape.rows)
        throw InputError("All rows are excluded. Keep at least one.");
    std::vector<std::uint8_t> flags(pages.shape.rows);
    for (const std::size_t row : rows)
        flags[row] = 1;
    return flags;
}

} // namespace pagefit
