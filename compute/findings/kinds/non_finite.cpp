#include "compute/base/wording.h"
#include "compute/findings/examination.h"
#include "compute/pages/page_block.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

namespace pagefit {

/// One broken experiment spoils every page, and excluding it mends them all.
void findNonFiniteValues(Examination& exam)
{
    const Fit& fit = exam.fit;
    if (fit.summary.counts.nonFinite == 0)
        return;
    Finding spoilt{FindingKind::NonFinite, Severity::Caution,
                   counted(fit.summary.counts.nonFinite, "page") + " with NaN or Inf."};
    RowSightings broken;
    forEachBlock(exam.batch, fit.shape.pages, "Looking for NaN", {}, [&](const PageBlock& block) {
        for (std::size_t page = block.first; page < block.first + block.shape.pages; ++page) {
            if (fit.status[page] != PageStatus::NonFinite)
                continue;
            spoilt.evidence.pages.push_back(page);
            std::vector<std::size_t> rows;
            for (std::size_t row = 0; row < fit.shape.rows; ++row)
                if (!block.isFinite(page - block.first, row) && fit.usesRow(page, row))
                    rows.push_back(row);
            if (2 * rows.size() < fit.shape.rows && !block.toeplitz)
                for (const std::size_t row : rows)
                    broken.pagesOfRow[row].push_back(page);
        }
    });
    spoilt.message = "There is no answer " + describePages(exam.batch, spoilt.evidence.pages) + '.';
    const Evidence worst = broken.mostSighted();
    if (broken.pagesOfRow.size() == 1 && worst.pages == spoilt.evidence.pages) {
        spoilt.message = describeRow(exam.batch, worst.rows.front()) + " is the cause. " + spoilt.message;
        spoilt.evidence = worst;
        spoilt.remedy = exam.excluding(worst.rows);
    }
    if (const double share = shareOf(worst.pages.size(), fit.shape.pages); share > 0.1) {
        std::vector<std::size_t> culprits;
        for (const auto& [row, pages] : broken.pagesOfRow)
            if (10 * pages.size() > fit.shape.pages)
                culprits.push_back(row);
        exam.add({FindingKind::NonFiniteRow, Severity::Fault, "Values are missing.",
                  fmt::format("{} holds NaN or Inf on {:.0f}% of the pages, which therefore have no fit. "
                              "Exclude {} to fit them.",
                              describeRow(exam.batch, worst.rows.front()), 100 * share,
                              culprits.size() == 1 ? "it" : describeRows(culprits)),
                  worst, exam.excluding(culprits)});
    }
    exam.add(std::move(spoilt));
}

} // namespace pagefit
