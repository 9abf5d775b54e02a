#include "compute/findings/examination.h"
#include "compute/findings/page_sample.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

namespace pagefit {

/// The noise of the rows, pooled over the lines, differs between the 10th and the 90th percentile.
void findUnequalNoise(Examination& exam)
{
    const Fit& fit = exam.fit;
    if (!fit.rowWeights.empty() || exam.sample().pages.size() < 2 * leastPooledPages ||
        fit.summary.relres.pages < 4 * leastPooledPages)
        return;
    const std::vector<double> variances = exam.sample().rowVariances();
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < variances.size(); ++row)
        if (std::isfinite(variances[row]))
            rows.push_back(row);
    if (rows.size() < fit.shape.columns + 4)
        return;
    std::ranges::sort(rows, std::greater(), [&](std::size_t row) { return variances[row]; });
    // A single loud row is a suspect.
    const std::size_t tenth = std::max<std::size_t>(rows.size() / 10, 1);
    const double ratio = std::sqrt(variances[rows[tenth]] / variances[rows[rows.size() - 1 - tenth]]);
    // On the fewest pages, equal noise gives 1.27 between these percentiles. No two hits land alike.
    constexpr double mostOfEqual = 1.5;
    constexpr double mostOfHits = 2 * mostOfEqual;
    if (!(ratio > (exam.rowsAre(Subject::Hits) ? mostOfHits : mostOfEqual)))
        return;
    // Weights narrow the bands by the ratio of two means of the variances, and cannot move X by more than the
    // bands.
    double mean = 0;
    double inverse = 0;
    for (const std::size_t row : rows) {
        mean += variances[row] / static_cast<double>(rows.size());
        inverse += 1 / variances[row] / static_cast<double>(rows.size());
    }
    const bool costly = mean * inverse > 2 && std::ranges::any_of(exam.bands(), [](double band) {
                            return band > negligibleEffect;
                        });
    rows.resize(tenth + 1);
    exam.add({FindingKind::UnequalNoise,
              costly ? Severity::Caution : Severity::Note,
              "Some experiments are noisier than others.",
              fmt::format(
                  "The loud ones, such as {}, have {:.2g} times the noise of the quiet ones. X is less exact "
                  "than it could be, and its bands may be off. Weigh each experiment by its noise.",
                  describeRows(std::span(rows).first(2)), ratio),
              {.rows = rows},
              Remedy{"Weigh them", {{"weights", "auto"}}}});
}

} // namespace pagefit
