#include "ui/export/acceptance_sheet.h"

#include "compute/base/wording.h"
#include "ui/series/series_plot.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

QColor paperColourOf(Tone tone)
{
    const Theme& theme = lightTheme();
    return std::array{theme.good, theme.mutedText, theme.caution, theme.bad}.at(
        static_cast<std::size_t>(tone));
}

QString channelsOnPaper(const std::vector<Channel>& channels)
{
    constexpr std::size_t most = 12;
    QStringList names;
    std::ranges::transform(std::span(channels).first(std::min(channels.size(), most)),
                           std::back_inserter(names), channelText);
    return names.join(", ") +
           (channels.size() > most ? " and " + countText(channels.size() - most) + " more" : "");
}

void addSeriesFigure(ReportPages& pages, SeriesPlot&& plot, const std::shared_ptr<const Series>& series,
                     double leastCm)
{
    plot.setSeries(series);
    pages.figure(plot, leastCm);
}

/// One line, so that a pass is never read without the doubts about it.
Statement soundnessOf(const Series& series)
{
    std::vector<std::string> doubts;
    Tone tone = Tone::Good;
    for (const Member& member : series.members) {
        std::vector<Finding> findings =
            member.outcome ? member.outcome->response.findings : std::vector<Finding>();
        std::erase_if(findings, [](const Finding& finding) {
            return finding.folded || finding.severity == Severity::Note;
        });
        if (member.outcome && findings.empty())
            continue;
        tone = std::max(tone, findings.empty() ? Tone::Bad : statementOf(findings[0]).tone);
        const std::string headline = findings.empty() ? "It could not be read." : findings[0].headline;
        doubts.push_back((series.members.size() > 1 ? memberLabel(series, member) + ": " : "") + headline);
    }
    if (doubts.empty())
        return {Tone::Good, firstOutcomeOf(series).fit ? "No sign of a fault in the measurement."
                                                       : "The files tell of no fault in the measurement."};
    return {tone, "The measurement is in doubt.",
            toQString(doubts.front()) +
                (doubts.size() > 1
                     ? " There are doubts about " + countText(doubts.size() - 1, "other member") + '.'
                     : "")};
}

} // namespace

void addStatement(ReportPages& pages, const Statement& statement)
{
    const bool mends = statement.remedy && statement.tone > Tone::Note;
    pages.statement(paperColourOf(statement.tone), statement.headline,
                    statement.detail +
                        (mends ? " Remedy: " + toQString(statement.remedy->label) + '.' : QString()));
}

void addTable(ReportPages& pages, const TextTable& rows)
{
    QList<QStringList> texts;
    for (const std::vector<std::string>& cells : rows)
        std::ranges::transform(cells, std::back_inserter(texts.emplace_back()), toQString);
    pages.table(texts);
}

void addMachine(ReportPages& pages, const Series& series)
{
    const Outcome& first = firstOutcomeOf(series);
    const std::vector<std::filesystem::path>& files = first.analysis.files;
    const std::vector<Member>& members = series.members;
    pages.entry("Data", toQString(members.size() > 1 || files.empty()
                                      ? firstFew(members.size(),
                                                 [&](std::size_t index) { return members[index].name; })
                                      : firstFew(files.size(), [&](std::size_t index) {
                                            return fromPath(files[index].filename()).toStdString();
                                        })));
    std::set<std::string> dates;
    for (const Member& member : members)
        if (member.outcome && !member.outcome->response.conditions.date.empty())
            dates.insert(member.outcome->response.conditions.date);
    if (!dates.empty())
        pages.entry("Measured",
                    toQString(*dates.begin() + (dates.size() > 1 ? " to " + *dates.rbegin() : "")));
    if (members.size() == 1 && series.bySpeed())
        pages.entry("Speed", toQString(memberLabel(series, members[0])));
    pages.entry("Inputs",
                first.batch().toeplitz ? "Hermitian Toeplitz" : channelsOnPaper(first.response.inputs));
    pages.entry("Outputs", channelsOnPaper(first.response.outputs));
    if (const Provenance* method = methodOf(first.batch()))
        pages.entry("Test signal", toQString(method->recognised));
}

void addAcceptance(ReportPages& pages, Document& document, const std::shared_ptr<const Series>& series)
{
    const Answer result =
        acceptanceOf(series->members, series->analysis.loop.peakLimit)
            .value_or(Answer{Tone::Note, "Not judged", "No limit was set for the sensitivity's peak."});
    pages.banner(paperColourOf(result.tone), toQString(result.headline), toQString(result.detail));
    addStatement(pages, soundnessOf(*series));
    TextTable rows = loopTable(*series);
    if (series->members.size() == 1)
        for (std::vector<std::string>& row : rows)
            row.erase(row.begin());
    const auto addFigures = [&] {
        addTable(pages, rows);
        pages.smallPrint(
            "Each axis is judged with the other loops closed. Intervals are of 95%. The gain may rise by the "
            "margin with a plus, and fall by that with a minus; a dash marks a margin that the measured "
            "lines do "
            "not show. “All together” is the greatest singular value of S, to which the limit does not "
            "apply. "
            "This sheet claims compliance with no standard.");
    };
    // The plot belongs on the first page, however long the table is.
    constexpr double leastPlotCm = 6;
    const bool bothFit =
        pages.roomCm() > ReportPages::rowCm * static_cast<double>(rows.size()) + 1.8 + leastPlotCm;
    if (bothFit)
        addFigures();
    SensitivityPlot plot(document, "sensitivity");
    plot.setSeries(series);
    pages.plot(plot, {plot.paperTitle(), ReportPages::textWidthCm,
                      bothFit ? std::min(pages.roomCm(), 16.0) : 8, ReportPages::figurePoints});
    if (!bothFit)
        addFigures();
}

void addSeries(ReportPages& pages, Document& document, const std::shared_ptr<const Series>& series)
{
    if (!series->tracks.empty()) {
        pages.heading("The modes", 12);
        for (const std::string& sentence : seriesSentences(*series))
            addStatement(pages, {Tone::Note, toQString(sentence)});
        addTable(pages, trackTable(*series));
        addSeriesFigure(pages, CampbellPlot(document), series, 14);
    }
    addSeriesFigure(pages, TrendPlot(document), series, firstOutcomeOf(*series).loop ? 14 : 11);
    addSeriesFigure(pages, WaterfallPlot(document), series, 10);
    pages.heading("The members");
    for (const Member& member : series->members) {
        const Answer verdict = memberVerdict(member);
        QStringList details{toQString(member.error)};
        for (const Finding& finding : member.outcome ? member.outcome->findings() : std::vector<Finding>())
            if (!finding.folded &&
                (finding.severity != Severity::Note || finding.kind == FindingKind::Rotation ||
                 finding.kind == FindingKind::LoopBeyondBand))
                details.append(toQString(finding.severity == Severity::Note
                                             ? finding.message
                                             : finding.headline + ' ' + finding.message));
        const std::string label = memberLabel(*series, member);
        addStatement(pages, {verdict.tone,
                             toQString(label + (label == member.name ? "" : " (" + member.name + ')') + ": " +
                                       verdict.headline),
                             details.join(' ').trimmed()});
    }
}

} // namespace pagefit
