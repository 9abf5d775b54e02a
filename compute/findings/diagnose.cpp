#include "compute/findings/diagnose.h"

#include "compute/findings/examination.h"

namespace pagefit {

// Each test is a file in kinds/.
void findUnsoundPages(Examination& exam);
void findNonFiniteValues(Examination& exam);
void findDeadColumns(Examination& exam);
void findSweep(Examination& exam);
void findRepeatedInput(Examination& exam);
void findGroups(Examination& exam);
void findDrift(Examination& exam);
void findInputTones(Examination& exam);
void findDelay(Examination& exam);
void findLeakage(Examination& exam);
void findDistortion(Examination& exam);
void findUnequalNoise(Examination& exam);
void findFeedback(Examination& exam);
void findNoRelation(Examination& exam);
void findRoundedColumns(Examination& exam);
void findWeakInputs(Examination& exam);
void findOutlyingRows(Examination& exam);
void findNoisyPages(Examination& exam);

namespace {

/// Causes come before their effects, so that a test can keep quiet about what is explained.
constexpr std::array pageTests{
    findUnsoundPages, findNonFiniteValues, findDeadColumns, findSweep,      findRepeatedInput,
    findGroups,       findDrift,           findInputTones,  findDelay,      findLeakage,
    findDistortion,   findUnequalNoise,    findFeedback,    findNoRelation, findRoundedColumns,
    findWeakInputs,   findOutlyingRows,    findNoisyPages,
};

/// The samples' findings were made before any row was excluded.
void settleRows(Examination& exam)
{
    for (Finding& finding : exam.findings) {
        std::vector<std::size_t>& rows = finding.evidence.rows;
        if (rows.empty() || finding.remedy)
            continue;
        std::erase_if(rows, [&](std::size_t row) { return exam.fit.options.excludedRows.contains(row); });
        if (rows.empty())
            finding.kind.clear();
        else if (rows.size() + exam.fit.options.excludedRows.size() < exam.fit.shape.rows)
            finding.remedy = exam.excluding(rows);
    }
    std::erase_if(exam.findings, [](const Finding& finding) { return finding.kind.empty(); });
}

} // namespace

std::vector<Finding> diagnose(const Batch& batch, const Fit& fit)
{
    Examination exam(batch, fit);
    settleRows(exam);
    for (const auto test : pageTests)
        test(exam);
    std::ranges::stable_sort(exam.findings, std::greater(), [](const Finding& finding) {
        // A bad experiment skews the other tests, so it should go first.
        return std::pair(finding.severity, finding.kind == "suspect");
    });
    return std::move(exam.findings);
}

} // namespace pagefit
