#include "compute/base/wording.h"
#include "compute/findings/examination.h"
#include "compute/pages/places.h"

namespace pagefit {

/// Pages that failed the check, that do not determine X, or on which rounding leaves little of it.
void findUnsoundPages(Examination& exam)
{
    // A tenth of what is of concern in a measurement.
    constexpr double mostError = 1e-3;
    const Fit& fit = exam.fit;
    std::vector<std::size_t> failed;
    std::vector<std::size_t> deficient;
    std::vector<std::size_t> rounded;
    // A line of a recording that nothing drove determines nothing, which is no news.
    const auto isIdle = [&](std::size_t page) {
        return exam.method() != nullptr && fit.excited[page] == 0 &&
               fit.summary.counts.unexcited < fit.shape.pages;
    };
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        if (fit.status[page] == PageStatus::Failed)
            failed.push_back(page);
        else if (fit.status[page] == PageStatus::RankDeficient && !isIdle(page))
            deficient.push_back(page);
        else if (fit.status[page] == PageStatus::Ok && fit.excited[page] != 0 &&
                 fit.errorBound[page] > mostError)
            rounded.push_back(page);
    }
    const auto add = [&](const std::vector<std::size_t>& pages, Finding finding) {
        if (pages.empty())
            return;
        finding.message += ' ' + describePages(exam.batch, pages) + '.';
        finding.evidence.pages = pages;
        exam.add(std::move(finding));
    };
    add(failed, {FindingKind::Failed, Severity::Fault, counted(failed.size(), "page") + " failed the check.",
                 "Do not use X"});
    add(deficient, {FindingKind::RankDeficient, Severity::Caution,
                    counted(deficient.size(), "rank-deficient page") + '.',
                    "The inputs do not determine X, so it is the smallest X that fits"});
    add(rounded, {FindingKind::FewDigits, Severity::Note, "Few digits are sure.",
                  "The inputs are so alike that rounding leaves under 3 digits of X"});
}

} // namespace pagefit
