#include "compute/findings/examination.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {

/// Columns that only the rounding of their file tells apart. They have full rank in double precision, and so
/// pass the check with an X that fits that rounding.
void findRoundedColumns(Examination& exam)
{
    // Rounding then leaves X no sure digit.
    constexpr double mostEffect = 0.25;
    const Fit& fit = exam.fit;
    const double roundoff = exam.batch.storedRoundoff;
    std::vector<std::size_t> pages;
    for (std::size_t page = 0; page < fit.shape.pages && roundoff > 0; ++page)
        if (fit.excited[page] != 0 && fit.rank[page] > 1 && fit.cond[page] * roundoff > mostEffect)
            pages.push_back(page);
    if (!pages.empty())
        exam.add({FindingKind::BelowPrecision,
                  Severity::Caution,
                  "The inputs differ only by rounding.",
                  fmt::format("A was stored with about {:.0f} digits, and its columns are independent by "
                              "less than that {}. X is "
                              "arbitrary there. Leave out an input that repeats the others, or store A in "
                              "double precision.",
                              -std::log10(roundoff), describePages(exam.batch, pages)),
                  {.pages = pages}});
}

} // namespace pagefit
