#include "compute/findings/examination.h"

#include "compute/base/wording.h"

namespace pagefit {

Remedy Examination::excluding(std::span<const std::size_t> rows) const
{
    std::set<std::size_t> excluded = fit.options.excludedRows;
    excluded.insert(rows.begin(), rows.end());
    return {rows.size() == 1 ? "Exclude" : "Exclude them", {{"exclude-rows", numbersText(excluded)}}};
}

Evidence RowSightings::mostSighted() const
{
    const auto most =
        std::ranges::max_element(pagesOfRow, {}, [](const auto& entry) { return entry.second.size(); });
    return most == pagesOfRow.end() ? Evidence() : Evidence{.pages = most->second, .rows = {most->first}};
}

} // namespace pagefit
