#include "compute/findings/diagnose.h"

#include "compute/base/side_by_side.h"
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

/// Those that need no sample run while it is drawn.
enum class Needs { Fit, Sample };

struct PageTest {
    FindingKind kind; ///< it runs where this applies
    void (*run)(Examination&);
    Needs needs = Needs::Fit;
    Reads reads = Reads::NoMore;
};

constexpr PageTest pageTests[] = {
    {FindingKind::Failed, findUnsoundPages},
    {FindingKind::NonFinite, findNonFiniteValues, Needs::Fit, Reads::Pages},
    {FindingKind::DeadChannel, findDeadColumns},
    {FindingKind::Clipping, findLimitedDrive, Needs::Fit, Reads::Findings},
    {FindingKind::Sweep, findSweep, Needs::Sample},
    {FindingKind::RepeatedInput, findRepeatedInput, Needs::Sample},
    {FindingKind::Groups, findGroups, Needs::Sample},
    {FindingKind::Drift, findDrift, Needs::Sample, Reads::Findings},
    {FindingKind::InputTone, findInputTones, Needs::Sample, Reads::Pages},
    {FindingKind::Delay, findDelay},
    {FindingKind::Leakage, findLeakage, Needs::Fit, Reads::Findings},
    {FindingKind::Distortion, findDistortion, Needs::Sample},
    {FindingKind::UnequalNoise, findUnequalNoise, Needs::Sample},
    {FindingKind::Feedback, findFeedback, Needs::Fit, Reads::Findings},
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
    // A file serves one reader at a time. A test that has run on no findings runs again if there are some by
    // its turn.
    const auto waitsItsTurn = [&](const PageTest& test) {
        return test.reads == Reads::Pages ? batch.readPages && !batch.onCard()
                                          : test.reads == Reads::Findings && !exam.findings.empty();
    };
    const auto runAtOnce = [&](Needs needs) {
        std::vector<std::size_t> chosen;
        for (std::size_t index = 0; index < tests.size(); ++index)
            if (tests[index].needs == needs && !waitsItsTurn(tests[index]))
                chosen.push_back(index);
        parallelFor(chosen.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (const std::size_t index : std::span(chosen).subspan(begin, end - begin)) {
                Examination own = exam;
                own.findings.clear();
                tests[index].run(own);
                found[index] = std::move(own.findings);
            }
        });
    };
    if (!found.empty())
        sideBySide(
            [&] {
                std::ignore = exam.repeats();
                runAtOnce(Needs::Sample);
            },
            [&] {
                std::ignore = exam.curve();
                runAtOnce(Needs::Fit);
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
