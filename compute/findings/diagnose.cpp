#include "compute/findings/diagnose.h"

#include "compute/findings/examination.h"

namespace pagefit {

// Each test is a file in kinds/.
void findUnsoundPages(Examination& exam);
void findNonFiniteValues(Examination& exam);
void findNoRelation(Examination& exam);
void findWeakInputs(Examination& exam);
void findOutlyingRows(Examination& exam);
void findNoisyPages(Examination& exam);

std::vector<Finding> diagnose(const Batch& batch, const Fit& fit)
{
    // Causes come before their effects, so that a test can keep quiet about what is explained.
    static constexpr void (*tests[])(Examination&) = {
        findUnsoundPages, findNonFiniteValues, findNoRelation,
        findWeakInputs,   findOutlyingRows,    findNoisyPages,
    };
    Examination exam{batch, fit, batch.findings};
    exam.findings.insert(exam.findings.end(), fit.summary.findings.begin(), fit.summary.findings.end());
    for (const auto test : tests)
        test(exam);
    std::ranges::stable_sort(exam.findings, std::greater(), &Finding::severity);
    return std::move(exam.findings);
}

} // namespace pagefit
