#include "compute/base/wording.h"
#include "compute/findings/examination.h"
#include "compute/findings/marked_cells.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// The share by which a cell of usual leverage moves X. The standard error holds it, and so bounds that.
double effectOfCell(const Fit& fit, Cell cell)
{
    const double score = fit.score[cell.page * fit.shape.rows + cell.row];
    double widest = 0;
    for (std::size_t entry = fit.entry(cell.page, 0, 0); entry < fit.entry(cell.page + 1, 0, 0); ++entry)
        widest = std::fmax(widest, fit.standardError[entry] / std::abs(fit.x[entry]));
    return widest * score / std::sqrt(score * score + shareOf(fit.shape.rows, fit.shape.columns));
}

/// In a recording, an outlier counts by what it does to X. Ready-made pages may be anything, so all theirs
/// do.
bool mayMoveX(const Examination& exam, std::size_t row)
{
    for (std::size_t page = 0; page < exam.fit.shape.pages && exam.method() != nullptr; ++page)
        if (exam.fit.excited[page] != 0 && effectOfCell(exam.fit, {page, row}) > negligibleEffect)
            return true;
    return exam.method() == nullptr;
}

bool movesXBeyondBand(const Examination& exam, Cell cell)
{
    // The 95% band, in squared standard errors.
    constexpr double band = 3;
    const Fit& fit = exam.fit;
    const double score = fit.score[cell.page * fit.shape.rows + cell.row];
    return exam.method() == nullptr || (score * score > band * shareOf(fit.shape.rows, fit.shape.columns) &&
                                        effectOfCell(fit, cell) > negligibleEffect);
}

void addSuspects(Examination& exam)
{
    const Summary& summary = exam.fit.summary;
    // A long list would bury the other findings. The next moves up once the worst is excluded.
    const std::span suspects(summary.suspectRows);
    const std::size_t named = suspects.size() > 2 ? 1 : suspects.size();
    const auto add = [&](std::span<const std::size_t> rows, std::string headline, std::string message) {
        Evidence evidence{.rows = {rows.begin(), rows.end()}};
        const auto cell = std::ranges::find(summary.marked.worst, rows.front(), &Cell::row);
        if (cell != summary.marked.worst.end())
            evidence.cells = {*cell};
        // A row that is merely among the louder ones needs a weight, and no blame.
        const bool grave = std::ranges::any_of(rows, [&](std::size_t row) { return mayMoveX(exam, row); });
        exam.add({FindingKind::Suspect, grave ? Severity::Caution : Severity::Note, std::move(headline),
                  std::move(message), std::move(evidence), exam.excluding(rows),
                  summary.rows[rows.front()].outlierShare >= 0.5});
    };
    for (const std::size_t& row : suspects.first(named)) {
        const RowVerdict& verdict = summary.rows[row];
        add({&row, 1}, describeRow(exam.batch, row) + " is suspect.",
            verdict.outlierShare >= 0.05
                ? "It is an outlier on " + asPercent(verdict.outlierShare) + " of the pages judged."
                : fmt::format("It is typically {:.1f} noise deviations off.", verdict.medianScore));
    }
    if (suspects.size() > named)
        add(suspects.subspan(named), "Also suspect:", describeRows(suspects.subspan(named)) + '.');
}

void addStrays(Examination& exam)
{
    // Noise that differs threefold among the rows explains no more than this.
    constexpr float plainScore = 15;
    const Fit& fit = exam.fit;
    const MarkedCells& marked = fit.summary.marked;
    if (marked.strays == 0)
        return;
    const bool rejected = fit.options.outliers == OutlierMode::Reject;
    Finding finding{FindingKind::IsolatedOutliers, Severity::Note,
                    counted(marked.strays, "isolated outlier") + (rejected ? ", rejected." : ".")};
    std::ranges::copy_if(marked.worst, std::back_inserter(finding.evidence.cells),
                         [&](Cell cell) { return !isSuspectRow(fit, cell.row); });
    if (!rejected &&
        std::ranges::any_of(finding.evidence.cells, [&](Cell cell) { return movesXBeyondBand(exam, cell); }))
        finding.severity = Severity::Caution;
    const Cell worst = finding.evidence.cells.front();
    finding.message =
        fmt::format("{} is {:.3g} noise deviations off.", marked.strays == 1 ? "It" : "The worst",
                    fit.score[worst.page * fit.shape.rows + worst.row]);
    if (!rejected)
        finding.remedy = {"Reject", {{"outliers", "reject"}}};
    finding.standsOut = fit.score[worst.page * fit.shape.rows + worst.row] >= plainScore;
    exam.add(std::move(finding));
}

void addSearchOutcome(Examination& exam)
{
    const SearchOutcome& search = exam.fit.summary.search;
    const std::size_t excited = exam.fit.shape.pages - exam.fit.summary.counts.unexcited;
    const auto note = [&](FindingKind kind, const char* headline, std::string message) {
        exam.add({kind, Severity::Note, headline, std::move(message)});
        if (search.page)
            exam.findings.back().evidence.pages = {*search.page};
    };
    if (search.end == SearchOutcome::End::TooFewRows)
        note(FindingKind::TooFewRows, "Outliers could not be judged.",
             fmt::format("No outliers were sought: that takes at least {} experiments.", search.rowsNeeded));
    if (search.end == SearchOutcome::End::SignalInFewRows)
        note(FindingKind::FewRowsCarrySignal, "Outliers could not be judged.",
             "A few rows carry most of the signal, as in a sweep or an impact. Outliers cannot be told from "
             "that signal, so none were marked.");
    if (search.scaledByDrive)
        note(FindingKind::ResidualGrows, "The residual grows with the drive.",
             "Experiments with a stronger drive have larger residuals, so each was judged beside those of "
             "like strength.");
    if (search.end == SearchOutcome::End::Done && 2 * search.judgedPages < excited)
        note(FindingKind::PagesNotJudged, "Most pages could not be judged.",
             fmt::format("Outliers were sought on only {} of the {} excited pages. The others hold NaN, too "
                         "few rows, or inputs that cannot be told apart.",
                         search.judgedPages, excited));
}

} // namespace

/// What the outlier search found, or why it could not.
void findOutlyingRows(Examination& exam)
{
    addSuspects(exam);
    addStrays(exam);
    addSearchOutcome(exam);
}

} // namespace pagefit
