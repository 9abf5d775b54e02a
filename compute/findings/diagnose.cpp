#include "compute/findings/diagnose.h"

#include "compute/base/parallel.h"
#include "compute/findings/examination.h"

#include <utility>

namespace pagefit {

// Each test is a file in kinds/.
void findUnsoundPages(Examination& exam);
void findNonFiniteValues(Examination& exam);
void findDeadColumns(Examination& exam);
void findLimitedDrive(Examination& exam);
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
void findLoopBetweenLines(Examination& exam);
void findNoRelation(Examination& exam);
void findRoundedColumns(Examination& exam);
void findWeakInputs(Examination& exam);
void findWideBands(Examination& exam);
void findOutlyingRows(Examination& exam);
void findNoisyPages(Examination& exam);

namespace {

/// What a test reads beside the fit and its sample of pages.
enum class Reads { NoMore, Pages, Findings };

struct PageTest {
    FindingKind kind; ///< it runs where this applies
    void (*run)(Examination&);
    Reads reads = Reads::NoMore;
};

constexpr PageTest pageTests[] = {
    {FindingKind::Failed, findUnsoundPages},
    {FindingKind::NonFinite, findNonFiniteValues, Reads::Pages},
    {FindingKind::DeadChannel, findDeadColumns},
    {FindingKind::Clipping, findLimitedDrive, Reads::Findings},
    {FindingKind::Sweep, findSweep},
    {FindingKind::RepeatedInput, findRepeatedInput},
    {FindingKind::Groups, findGroups},
    {FindingKind::Drift, findDrift, Reads::Findings},
    {FindingKind::InputTone, findInputTones, Reads::Pages},
    {FindingKind::Delay, findDelay},
    {FindingKind::Leakage, findLeakage, Reads::Findings},
    {FindingKind::Distortion, findDistortion},
    {FindingKind::UnequalNoise, findUnequalNoise},
    {FindingKind::Feedback, findFeedback, Reads::Findings},
    {FindingKind::Feedback, findLoopBetweenLines},
    {FindingKind::NoRelation, findNoRelation},
    {FindingKind::BelowPrecision, findRoundedColumns},
    {FindingKind::CorrelatedInputs, findWeakInputs},
    {FindingKind::WideBands, findWideBands},
    {FindingKind::Suspect, findOutlyingRows},
    {FindingKind::NoisyPages, findNoisyPages},
};

/// The samples' findings were made before any row was excluded.
void settleRows(Examination& exam)
{
    const std::set<std::size_t>& excluded = exam.fit.options.excludedRows;
    for (Finding& finding : std::exchange(exam.findings, {})) {
        std::vector<std::size_t>& rows = finding.evidence.rows;
        if (!rows.empty() && !finding.remedy) {
            std::erase_if(rows, [&](std::size_t row) { return excluded.contains(row); });
            if (rows.empty())
                continue;
            if (rows.size() + excluded.size() < exam.fit.shape.rows)
                finding.remedy = exam.excluding(rows);
        }
        exam.add(std::move(finding));
    }
}

} // namespace

std::vector<Finding> diagnose(const Batch& batch, const Fit& fit, std::span<const FindingKind> only)
{
    Examination exam(batch, fit);
    settleRows(exam);
    std::vector<PageTest> tests;
    std::ranges::copy_if(pageTests, std::back_inserter(tests), [&](const PageTest& test) {
        return (only.empty() || std::ranges::count(only, test.kind) > 0) &&
               appliesTo(test.kind, exam.method() != nullptr ? exam.method()->rows : Subject::ReadyPages);
    });
    // Under so many pages a test takes less time than a thread needs to wake.
    constexpr std::size_t leastPagesToShare = 1000;
    std::vector<std::vector<Finding>> found(
        only.empty() && fit.shape.pages >= leastPagesToShare ? tests.size() : 0);
    if (!found.empty())
        exam.prepare();
    // A file serves one reader at a time. A test that has run on no findings runs again if there are some by
    // its turn.
    const auto waitsItsTurn = [&](const PageTest& test) {
        return test.reads == Reads::Pages ? batch.readPages && !batch.onCard()
                                          : test.reads == Reads::Findings && !exam.findings.empty();
    };
    parallelFor(found.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            if (waitsItsTurn(tests[index]))
                continue;
            Examination own = exam;
            own.findings.clear();
            tests[index].run(own);
            found[index] = std::move(own.findings);
        }
    });
    for (std::size_t index = 0; index < tests.size(); ++index)
        if (found.empty() || waitsItsTurn(tests[index]))
            tests[index].run(exam);
        else
            std::ranges::move(found[index], std::back_inserter(exam.findings));
    for (Finding& finding : exam.findings)
        if (finding.effect)
            finding.severity = exam.severityOf(*std::exchange(finding.effect, {}));
    foldFindings(exam.findings);
    return std::move(exam.findings);
}

} // namespace pagefit
