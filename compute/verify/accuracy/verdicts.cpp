#include "compute/verify/accuracy/verdicts.h"

#include "compute/base/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// "12 of 2,001 pages", or "all 2,001 pages"
std::string shareOfPages(std::size_t part, std::size_t whole)
{
    return (part == whole && whole > 1 ? "all " : grouped(part) + " of ") + counted(whole, "page");
}

std::string comparisonCaveats(const Comparison& comparison)
{
    std::string text;
    if (std::ranges::any_of(comparison.scores, [](const SolverScore& score) {
            return score.wrong == 0 && score.losesHalfItsDigits();
        }))
        text += " Some pages are so ill-conditioned that rounding alone can take half the digits of X.";
    if (comparison.unmeasuredPages > 0)
        text +=
            fmt::format(" The errors leave out {} with no single right answer (rank below {}), which only "
                        "the check judges.",
                        counted(comparison.unmeasuredPages, "page"), comparison.shape.columns);
    if (comparison.nonFinitePages > 0)
        text += fmt::format(" Left out for NaN or Inf in the input: {}.",
                            counted(comparison.nonFinitePages, "page"));
    if (!comparison.excludedRows.empty())
        text += fmt::format(" Excluded from every fit: {}.",
                            counted(comparison.excludedRows.size(), "experiment"));
    if (comparison.closedLoop)
        text += " The solvers fitted B on A directly, without the reference signal.";
    return text;
}

std::string_view mistakeAdvice(Mistake mistake)
{
    switch (mistake) {
    case Mistake::Conjugated:
        return "X is the complex conjugate of the right answer. Look for a conjugate transpose where a plain "
               "one was meant (' for .' in MATLAB), or the opposite sign in a Fourier transform.";
    case Mistake::PlainTranspose:
        return "X solves the normal equations with the plain transpose of A. Complex data need the conjugate "
               "transpose (A' in MATLAB, A.conj().T in NumPy).";
    case Mistake::SinglePrecision:
        return "X was computed or stored in single precision. It is as good as that allows: about 7 digits, "
               "less on ill-conditioned pages.";
    }
    return {};
}

std::string worstAuditedPage(const Audit& audit, const Batch& batch)
{
    const std::size_t page = audit.wrongPages.front();
    if (std::isnan(audit.distance[page]))
        return fmt::format("On page {}, X is not finite.", grouped(batch.pageNumbers[page]));
    return fmt::format(
        "Page {} is worst: its relative distance from pagefit's X is {:.2g}, and its residual {} "
        "where {} is possible.",
        grouped(batch.pageNumbers[page]), audit.distance[page], asPercent(worstRelres(audit.theirs, page)),
        asPercent(worstRelres(audit.ours, page)));
}

std::string passedAudit(const Audit& audit)
{
    const PageCounts& counts = audit.theirs.summary.counts;
    double largest = noValue;
    for (std::size_t page = 0; page < audit.distance.size(); ++page)
        if (audit.ours.status[page] == PageStatus::Ok)
            largest = std::fmax(largest, audit.distance[page]);

    std::string text = fmt::format("This X is right. It passes the check on {}.",
                                   shareOfPages(counts.ok + counts.rankDeficient, audit.distance.size()));
    if (largest == 0)
        text += " It equals pagefit's X.";
    else if (largest > 0)
        text += fmt::format(" It differs from pagefit's X by at most {:.2g}, which is rounding.", largest);
    if (counts.rankDeficient > 0)
        text += fmt::format(" On {} of deficient rank, many answers fit equally well.",
                            counted(counts.rankDeficient, "page"));
    return text;
}

} // namespace

std::string shortVerdict(const SolverScore& score)
{
    if (score.wrong > 0)
        return "wrong on " + counted(score.wrong, "page");
    if (std::isnan(score.maxError))
        return score.anyJudged() ? "passes the check" : "nothing to judge";
    if (score.losesHalfItsDigits())
        return score.singlePrecision ? "single-precision rounding, on ill-conditioned pages"
                                     : "rounding, on ill-conditioned pages";
    return score.singlePrecision ? "single-precision rounding" : "rounding only";
}

std::string verdictOn(const SolverScore& score, const Batch& batch)
{
    if (!score.worstPage)
        return fmt::format("{}: {}. No page has a single right answer to measure against.", score.name,
                           shortVerdict(score));
    const std::size_t page = *score.worstPage;
    const std::string number = grouped(batch.pageNumbers[page]);
    const std::string evidence =
        std::isnan(score.error[page])
            ? fmt::format("See page {}.", number)
            : fmt::format("Its largest error{} is {:.2g}, on page {}, whose condition allows {:.2g}.",
                          score.wrong > 0 ? " there" : "", score.error[page], number, score.allowed[page]);
    if (score.wrong == 0)
        return fmt::format("{} differs from the reference by rounding only{}. {}", score.name,
                           score.singlePrecision ? ", at single precision" : "", evidence);

    std::vector<std::string> reasons;
    if (score.failed > 0)
        reasons.push_back("fails the check on " + grouped(score.failed));
    if (score.unanswered > 0)
        reasons.push_back("gives no finite X on " + grouped(score.unanswered));
    if (score.beyond > 0)
        reasons.push_back("errs by more than rounding explains on " + grouped(score.beyond));
    const char* remark =
        score.beyond + score.unanswered > 0 || std::isnan(score.error[page])
            ? ""
            : " Though close, that X is not the answer to any data within rounding of these.";
    return fmt::format("{} is wrong on {}: it {}. {}{}", score.name, counted(score.wrong, "page"),
                       listed(reasons), evidence, remark);
}

std::string verdictOn(const Comparison& comparison)
{
    if (comparison.nonFinitePages == comparison.shape.pages)
        return "Nothing could be compared: every page has NaN or Inf in its input.";
    std::vector<std::string> wrong;
    for (const SolverScore& score : comparison.scores)
        if (score.wrong > 0)
            wrong.push_back(score.name);
    const std::size_t right = comparison.scores.size() - wrong.size();

    std::string text = "No solver is wrong. Every difference from the reference is rounding.";
    if (!wrong.empty())
        text = fmt::format("{} {} wrong answers, which rounding does not explain.", listed(wrong),
                           wrong.size() == 1 ? "gives" : "give");
    if (!wrong.empty() && right > 0)
        text += right == 1 ? " The other solver differs by rounding only."
                           : " The others differ by rounding only.";
    return text + comparisonCaveats(comparison);
}

std::string verdictOn(const Audit& audit, const Batch& batch)
{
    const std::size_t nonFinite = audit.theirs.summary.counts.nonFinite;
    if (nonFinite == batch.shape.pages)
        return "Nothing could be judged: every page has NaN or Inf in A or B.";

    std::string text;
    if (audit.wrongPages.empty()) {
        text = passedAudit(audit);
    } else {
        const std::size_t wrong = audit.wrongPages.size();
        text = fmt::format("This X fails the check on {}. ", shareOfPages(wrong, batch.shape.pages));
        if (audit.cause && audit.explainedPages < wrong)
            text += fmt::format("On {} of them, ", grouped(audit.explainedPages));
        text += audit.cause ? mistakeAdvice(*audit.cause) : "The errors match no mistake that pagefit knows.";
        text += ' ' + worstAuditedPage(audit, batch);
    }
    if (nonFinite > 0)
        text += fmt::format(" Not judged, for NaN or Inf in A or B: {}.", counted(nonFinite, "page"));
    if (const std::size_t excluded = audit.theirs.options.excludedRows.size(); excluded > 0)
        text += fmt::format(" It was judged as a fit that excludes {}.", counted(excluded, "experiment"));
    return text;
}

} // namespace pagefit
