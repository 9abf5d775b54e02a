#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// The inputs of the pages from `firstPage` on, which may be none.
[[nodiscard]] inline PageArrays pagesFrom(const Plan& plan, const PageArrays& pages, std::size_t firstPage)
{
    if (firstPage >= pages.pages)
        return {};
    PageArrays rest = pages;
    rest.pages -= firstPage;
    rest.a.parts = pages.a.at(firstPage, 0, 0);
    rest.b.parts = pages.b.at(firstPage, 0, 0);
    rest.rejected += pages.rejected != nullptr ? firstPage * plan.rows : 0;
    rest.weights += firstPage * pages.weightStep;
    return rest;
}

/// The results from one output of one page on.
[[nodiscard]] inline FitArrays resultsFrom(const Plan& plan, const FitArrays& results, std::size_t page,
                                           int output = 0)
{
    const std::size_t outputsBefore = page * plan.outputs + output;
    return {.x = results.x + 2 * outputsBefore * plan.columns,
            .standardError = results.standardError + outputsBefore * plan.columns,
            .relres = results.relres + outputsBefore,
            .cond = results.cond + page,
            .backwardError = results.backwardError + page,
            .errorBound = results.errorBound + page,
            .columnNorm = results.columnNorm + page * plan.columns,
            .rank = results.rank + page,
            .dominantRow = results.dominantRow + page,
            .status = results.status + page,
            .factor = results.factor};
}

[[nodiscard]] inline SearchArrays resultsFrom(const Plan& plan, SearchArrays search, std::size_t page)
{
    search.score += page * plan.rows;
    search.level += page * plan.rows;
    search.outlier += page * plan.rows;
    search.verdict += page;
    return search;
}

/// Whether the pages have one A, which is worth factorising once. A small one costs more to fetch.
[[nodiscard]] inline bool sharesFactor(const Plan& plan, const PageArrays& pages)
{
    return (plan.family == KernelFamily::PageFit || plan.family == KernelFamily::TallFit) &&
           pages.pages > 1 && pages.a.pageStep == 0 && pages.rejected == nullptr && pages.weightStep == 0;
}

} // namespace pagefit
