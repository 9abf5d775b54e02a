#include "io/results/contents/summary.h"

#include "compute/base/wording.h"
#include "compute/pages/places.h"
#include "compute/pages/provenance.h"
#include "io/analysis/values.h"
#include "io/files/paths.h"
#include "io/files/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pagefit {
namespace {

std::string channelList(const std::vector<Channel>& channels)
{
    return firstFew(channels.size(), [&](std::size_t index) {
        const Channel& channel = channels[index];
        return channel.unit.empty() ? channel.name : fmt::format("{} ({})", channel.name, channel.unit);
    });
}

std::string pagesLine(const Outcome& outcome)
{
    const Batch& batch = outcome.batch();
    const Shape shape = batch.shape;
    const std::string sides = counted(shape.columns, "input") + " and " + counted(shape.outputs, "output");
    return (outcome.fit ? fmt::format("{} of {}, {} ({})", counted(shape.pages, "page"),
                                      counted(shape.rows, "experiment"), sides, shapeText(shape))
                        : fmt::format("a {} response of {}, on {}",
                                      outcome.input->visits.empty() ? "finished" : "merged", sides,
                                      counted(shape.pages, "line"))) +
           (batch.hasAxis && shape.pages > 0 ? ", " + describeAxis(batch) : "");
}

std::string residualLine(const Fit& fit)
{
    const ResidualStatistics& relres = fit.summary.relres;
    if (relres.pages == 0)
        return "no page is both excited and finite";
    const std::size_t unexcited = fit.summary.counts.unexcited;
    return fmt::format("mean {}, median {}, largest {}, over {} of {}{}", asPercent(relres.mean),
                       asPercent(relres.median), asPercent(relres.max), grouped(relres.pages),
                       counted(fit.shape.pages, "page"),
                       unexcited == 0 ? "" : fmt::format(" ({} unexcited)", grouped(unexcited)));
}

std::string alignedLine(const SummaryLine& line)
{
    return fmt::format("{:<12}{}\n", line.label, line.text);
}

void addFitLines(std::vector<SummaryLine>& lines, const Fit& fit)
{
    if (fit.options.autoWeights && !fit.rowWeights.empty())
        lines.push_back(
            {"Weights", fmt::format("by each experiment's noise, from {:.3g} to {:.3g}",
                                    std::ranges::min(fit.rowWeights), std::ranges::max(fit.rowWeights))});
    if (const ResponseEstimator estimator = fit.options.estimator; estimator != ResponseEstimator::H1)
        lines.push_back(
            {"Estimator",
             fmt::format("{}. The check, the residual and the findings are those of the plain fit",
                         estimator == ResponseEstimator::H2 ? "H2" : "Hv")});
    lines.push_back({"Solver", fmt::format("{}, in {}{}", fit.solver,
                                           fit.seconds < 1 ? fmt::format("{:.3g} ms", 1000 * fit.seconds)
                                                           : fmt::format("{:.1f} s", fit.seconds),
                                           fit.solverNote.empty() ? "" : " (" + fit.solverNote + ')')});
    const PageCounts& counts = fit.summary.counts;
    lines.push_back({"Check", fmt::format("{} of {} passed", grouped(counts.ok + counts.rankDeficient),
                                          counted(fit.shape.pages, "page"))});
    lines.push_back({"Residual", residualLine(fit)});
    if (const OutlierMode mode = fit.options.outliers; mode != OutlierMode::Off)
        lines.push_back({"Outliers", grouped(counts.outliers) + (mode == OutlierMode::Reject
                                                                     ? " found and rejected"
                                                                     : " marked, and kept in the fit")});
}

void addLoopLines(std::vector<SummaryLine>& lines, const Outcome& outcome, const Loop& loop)
{
    for (const LoopAxis& axis : loop.axes)
        lines.push_back(
            {"Sensitivity", axis.name + ": " + describeLoopAxis(axis) + limitRemark(outcome, axis)});
    if (loop.axes.size() > 1)
        lines.push_back(
            {"Sensitivity", "all axes, by the greatest singular value: " + describePeak(loop.singularPeak)});
}

} // namespace

std::string limitRemark(const Outcome& outcome, const LoopAxis& axis)
{
    const std::optional<double> peakLimit = outcome.analysis.loop.peakLimit;
    if (!peakLimit)
        return {};
    const std::optional<bool> within = outcome.isWithinLimit(axis);
    return fmt::format(". {} the limit of {:g}",
                       !within   ? "Not judged against"
                       : *within ? "Within"
                                 : "OVER",
                       *peakLimit);
}

std::vector<std::string> leftOut(const Outcome& outcome)
{
    if (!outcome.fit)
        return {};
    const FitOptions& options = outcome.fit->options;
    std::vector<std::string> phrases;
    if (!options.excludedRows.empty())
        phrases.push_back(fmt::format("experiment{} {}", options.excludedRows.size() == 1 ? "" : "s",
                                      numbersText(options.excludedRows, ", ")));
    const std::size_t outliers = outcome.fit->summary.counts.outliers;
    if (options.outliers == OutlierMode::Reject && outliers > 0)
        phrases.push_back(counted(outliers, "rejected outlier"));
    if (!outcome.analysis.import.pages.empty())
        phrases.push_back("all pages but " + rangesText(outcome.analysis.import.pages));
    if (const auto& recording = outcome.analysis.import.recording; recording && recording->spectrum.time)
        phrases.push_back(fmt::format("all but {:g} to {:g} s", recording->spectrum.time->low,
                                      recording->spectrum.time->high));
    return phrases;
}

std::vector<SummaryLine> summaryLines(const Outcome& outcome)
{
    const Batch& batch = outcome.batch();
    const Analysis& analysis = outcome.analysis;
    std::vector<SummaryLine> lines;
    constexpr std::size_t mostFiles = 8;
    for (std::size_t file = 0; file < std::min(analysis.files.size(), mostFiles); ++file)
        lines.push_back({"File", pathText(analysis.files[file])});
    if (analysis.files.size() > mostFiles)
        lines.back().text += " and " + grouped(analysis.files.size() - mostFiles) + " more";
    if (const Provenance* method = methodOf(batch))
        lines.push_back(
            {"Method", fmt::format("{}: {}. {}", method->method, method->recognised, method->reason)});
    const auto& [speed, date] = outcome.response.conditions;
    if (speed)
        lines.push_back({"Speed", fmt::format("{:.0f} rpm", *speed)});
    if (!date.empty())
        lines.push_back({"Date", date});
    lines.push_back({"Pages", pagesLine(outcome)});
    lines.push_back({"A", batch.toeplitz ? "Hermitian Toeplitz" : channelList(batch.inputs)});
    lines.push_back({"B", channelList(outcome.response.outputs)});
    for (const auto& [label, gains] :
         {std::pair{"Gains of A", &analysis.import.gainsA}, {"Gains of B", &analysis.import.gainsB}})
        if (!gains->empty())
            lines.push_back({label, fmt::format("{}", fmt::join(*gains, ", "))});
    const auto bandText = [&](Band band) {
        return fmt::format("{:g} to {}", band.low, valueOnAxis(batch, band.high));
    };
    if (analysis.options.band)
        lines.push_back({"Band", bandText(*analysis.options.band)});
    if (const std::vector<Band>& ignored = analysis.options.ignored; !ignored.empty())
        lines.push_back({"Greyed", firstFew(ignored.size(),
                                            [&](std::size_t index) { return bandText(ignored[index]); })});
    if (outcome.fit)
        addFitLines(lines, *outcome.fit);
    if (outcome.loop)
        addLoopLines(lines, outcome, *outcome.loop);
    if (const std::vector<std::string> omitted = leftOut(outcome); outcome.fit)
        lines.push_back(
            {"Left out", omitted.empty() ? "nothing" : fmt::format("{}", fmt::join(omitted, "; "))});
    for (const std::string& note : outcome.input->notes)
        lines.push_back({"Note", note});
    return lines;
}

std::string summaryText(const Outcome& outcome, bool brief, const Dialect& dialect)
{
    std::vector<SummaryLine> lines = summaryLines(outcome);
    if (brief)
        std::erase_if(lines, [](const SummaryLine& line) {
            return isAmong(line.label, {"A", "B", "Solver", "Note"}) || line.text == "nothing";
        });
    if (outcome.fit) {
        const auto [computed, fitted, measured] = verdictOf(outcome, outcome.fit->summary.relres);
        lines.push_back(
            {"Verdict", fmt::format("{}. {}. {}.", computed.headline, fitted.headline, measured.headline)});
    }
    if (!outcome.input->visits.empty()) {
        const Answer points = verdictOfVisits(outcome);
        lines.push_back({"Verdict", points.headline + ". " + points.detail});
    }
    if (outcome.model) {
        std::ranges::move(modelLines(*outcome.model), std::back_inserter(lines));
        std::ranges::move(shapeLines(outcome), std::back_inserter(lines));
    }
    for (const Finding& finding : outcome.findings()) {
        if (finding.folded)
            continue;
        constexpr std::array labels{"Note", "Warning", "FAULT"};
        lines.push_back({labels.at(static_cast<std::size_t>(finding.severity)),
                         brief ? finding.headline : finding.headline + ' ' + finding.message});
        if (finding.remedy)
            lines.push_back({"  Remedy", dialect.sentence(*finding.remedy)});
    }
    std::string text;
    for (const SummaryLine& line : lines)
        text += alignedLine(line);
    if (!outcome.model)
        return text;
    const auto table = modeTable(*outcome.model, false, outcome.whirls);
    text += table.size() > 1 ? '\n' + tableText(table) + "The intervals are of 95%.\n"
                             : "\nNo mode stands out from the noise.\n";
    if (const std::string folded = foldedModesText(*outcome.model); !folded.empty())
        text += "The results also list " + folded + ".\n";
    return text;
}

std::string writtenText(const std::vector<std::filesystem::path>& paths)
{
    std::string text;
    for (const std::filesystem::path& path : paths)
        text += alignedLine({"Written", pathText(path)});
    return text;
}

std::string tableText(const std::vector<std::vector<std::string>>& rows)
{
    const auto letters = [](const std::string& cell) {
        return static_cast<std::size_t>(
            std::ranges::count_if(cell, [](char byte) { return (byte & 0xc0) != 0x80; }));
    };
    std::vector<std::size_t> widths;
    for (const std::vector<std::string>& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], letters(row[column]));
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            text.append(row[column]).append(widths[column] + 2 - letters(row[column]), ' ');
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

} // namespace pagefit
