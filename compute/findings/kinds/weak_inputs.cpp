#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// Inputs that leave X ill determined although the residual is small.
void findWeakInputs(Examination& exam)
{
    const Fit& fit = exam.fit;
    if (!exam.hasFreedom())
        return;
    // A sensor's error of 0.5% then moves X by a tenth.
    constexpr double mostCondition = 20;
    // Fewer pages may be the notches of a drive, or its ends.
    constexpr double leastShare = 0.1;
    std::vector<std::size_t> correlated;
    RowSightings dominant;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        if (fit.excited[page] == 0 || fit.rank[page] <= 0)
            continue;
        if ((fit.cond[page] > mostCondition && fit.shape.columns > 1) ||
            static_cast<std::size_t>(fit.rank[page]) < fit.shape.columns)
            correlated.push_back(page);
        if (fit.dominantRow[page] >= 0)
            dominant.pagesOfRow[fit.dominantRow[page]].push_back(page);
    }
    const std::size_t pages = fit.summary.relres.pages;
    if (const double share = shareOf(correlated.size(), pages); share > leastShare)
        exam.add(
            {FindingKind::CorrelatedInputs,
             Severity::Caution,
             "The inputs are alike.",
             fmt::format("The inputs can hardly be told apart (condition over 20) on {:.0f}% of the excited "
                         "pages, so a small residual can hide a wrong X. Drive each input, and drive them "
                         "separately.",
                         100 * share),
             {.pages = std::move(correlated)}});
    const Evidence most = dominant.mostSighted();
    if (const double share = shareOf(most.pages.size(), pages); share > leastShare)
        exam.add({FindingKind::DominantRow, Severity::Caution, "One experiment decides.",
                  fmt::format("The fit rests on experiment {} (leverage over 0.9) on {:.0f}% of the excited "
                              "pages. An error in that experiment would not show in the residual.",
                              most.rows.front() + 1, 100 * share),
                  most});
}

} // namespace pagefit
