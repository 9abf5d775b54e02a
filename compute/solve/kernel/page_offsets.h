#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// The inputs of the pages from `firstPage` on, which may be none. Those of the first start at an output.
[[nodiscard]] constexpr PageArrays pagesFrom(const Plan& plan, const PageArrays& pages, std::size_t firstPage,
                                             int output = 0)
{
    PageArrays rest = pages;
    rest.pages -= firstPage < pages.pages ? firstPage : pages.pages;
    firstPage = rest.pages > 0 ? firstPage : 0;
    rest.a.first = pages.a.at(firstPage, 0, 0);
    rest.b.first = pages.b.at(firstPage, 0, output);
    rest.rejected += pages.rejected != nullptr ? firstPage * plan.rows : 0;
    rest.weights += firstPage * pages.weightStep;
    return rest;
}

/// The results from one output of one page on.
[[nodiscard]] constexpr FitArrays resultsFrom(const Plan& plan, FitArrays results, std::size_t page,
                                              int output = 0)
{
    const std::size_t outputsBefore = page * plan.outputs + output;
    results.x += results.xParts * outputsBefore * plan.columns;
    results.status += page;
    if (results.isPlain())
        return results;
    results.standardError += outputsBefore * plan.columns;
    results.relres += outputsBefore;
    results.cond += page;
    results.backwardError += page;
    results.errorBound += page;
    results.columnNorm += page * plan.columns;
    results.rank += page;
    results.dominantRow += page;
    return results;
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
    return plan.family != KernelFamily::SmallFit && plan.family != KernelFamily::SquareFit &&
           plan.family != KernelFamily::WideFit && pages.pages > 1 && pages.a.pageStep == 0 &&
           pages.rejected == nullptr && pages.weightStep == 0;
}

} // namespace pagefit
