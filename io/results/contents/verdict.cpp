#include "compute/base/wording.h"
#include "compute/pages/provenance.h"
#include "io/results/contents/summary.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

Severity gravestOf(const Response& response, Topic topic)
{
    Severity gravest = Severity::Note;
    for (const Finding& finding : response.findings)
        if (finding.topic() == topic && !finding.folded)
            gravest = std::max(gravest, finding.severity);
    return gravest;
}

Answer judgeCheck(const Fit& fit)
{
    const std::size_t checked = fit.shape.pages - fit.summary.counts.nonFinite;
    if (checked == 0)
        return {Tone::Bad, "Nothing could be computed", "Every page holds NaN or Inf."};
    if (const Finding* failed = fit.summary.finding(FindingKind::Failed))
        return {Tone::Bad, "Not computed correctly", failed->headline + ' ' + failed->message};
    return {Tone::Good, "Computed correctly",
            (checked == 1 ? "The one page" : "All " + counted(checked, "page")) +
                (checked < fit.shape.pages ? " with finite input" : "") + " passed the check."};
}

Answer judgeResidual(const Outcome& outcome, const ResidualStatistics& relres)
{
    const Fit& fit = *outcome.fit;
    if (relres.pages == 0)
        return {Tone::Caution, "There is no residual",
                fit.summary.counts.nonFinite == fit.shape.pages ? "No page has finite input."
                                                                : "No page with finite input is excited."};
    if (fit.summary.finding(FindingKind::NoFreedom) != nullptr)
        return {Tone::Note, "The fit cannot be judged",
                "With no more experiments than inputs, any data can be matched."};
    const std::string figures =
        fmt::format("Residual: mean {}, deviation {}, median {} over {}{}.", asPercent(relres.mean),
                    asPercent(relres.deviation), asPercent(relres.median),
                    relres.pages == fit.shape.pages ? "" : grouped(relres.pages) + " of ",
                    counted(fit.shape.pages, "page"));
    if (fit.summary.finding(FindingKind::NoRelation) != nullptr)
        return {Tone::Bad, "The data do not fit", figures};
    if (gravestOf(outcome.response, Topic::Fit) != Severity::Note)
        return {Tone::Caution, "Most of the data fit", figures};
    return {Tone::Good, "The data fit", figures};
}

Answer judgeMeasurement(const Outcome& outcome)
{
    const Summary& summary = outcome.fit->summary;
    const Severity gravest = gravestOf(outcome.response, Topic::Measurement);
    if (gravest == Severity::Fault)
        return {Tone::Bad, "Not measured soundly", "A fault spoils X, as told below."};
    if (gravest == Severity::Caution)
        return {Tone::Caution, "Measured with doubts", "X or its bands may be off."};
    if (const Finding* suspect = summary.finding(FindingKind::Suspect);
        suspect != nullptr && !suspect->folded && suspect->severity != Severity::Note)
        return {Tone::Caution, "Measured with doubts", "Not every experiment is sound."};
    if (summary.relres.pages == 0 || summary.finding(FindingKind::NoFreedom) != nullptr ||
        summary.finding(FindingKind::NoRelation) != nullptr)
        return {Tone::Note, "Measurement not judged", "That takes data that fit, with rows to spare."};
    return {Tone::Good, "Measured soundly",
            methodOf(outcome.batch()) != nullptr ? "No sign of a fault in the recording."
                                                 : "No sign of a fault in the experiments."};
}

} // namespace

std::array<Answer, 3> verdictOf(const Outcome& outcome, const ResidualStatistics& relres)
{
    std::array answers{judgeCheck(*outcome.fit), judgeResidual(outcome, relres), judgeMeasurement(outcome)};
    if (std::ranges::count(outcome.response.findings, Severity::Fault, &Finding::severity) > 0)
        for (Answer& answer : answers)
            answer.tone = std::max(answer.tone, Tone::Note);
    return answers;
}

} // namespace pagefit
