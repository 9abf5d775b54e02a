#include "io/results/contents/summary.h"

#include "compute/base/wording.h"
#include "compute/pages/places.h"
#include "compute/pages/provenance.h"
#include "compute/response/loop.h"
#include "io/analysis/number_ranges.h"
#include "io/files/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

std::string summaryDuration(double seconds)
{
    return seconds < 1 ? fmt::format("{:.3g} ms", 1000 * seconds) : fmt::format("{:.1f} s", seconds);
}

std::string channelList(const std::vector<Channel>& channels)
{
    return firstFew(channels.size(), [&](std::size_t index) {
        const Channel& channel = channels[index];
        return channel.unit.empty() ? channel.name : fmt::format("{} ({})", channel.name, channel.unit);
    });
}

std::string pagesLine(const Batch& batch)
{
    const Shape shape = batch.shape;
    std::string text = fmt::format("{} of {}, {} and {} ({})", counted(shape.pages, "page"),
                                   counted(shape.rows, "experiment"), counted(shape.columns, "input"),
                                   counted(shape.outputs, "output"), shapeText(shape));
    if (batch.hasAxis && shape.pages > 0)
        text += ", " + describeAxis(batch);
    return text;
}

std::string solverLine(const Fit& fit)
{
    const std::string text = fmt::format("{}, in {}", fit.solver, summaryDuration(fit.seconds));
    return fit.solverNote.empty() ? text : fmt::format("{} ({})", text, fit.solverNote);
}

std::string checkLine(const Fit& fit)
{
    const PageCounts& counts = fit.summary.counts;
    return fmt::format("{} of {} passed", grouped(counts.ok + counts.rankDeficient),
                       counted(fit.shape.pages, "page"));
}

std::string residualLine(const Fit& fit)
{
    const ResidualStatistics& relres = fit.summary.relres;
    if (relres.pages == 0)
        return "no page is both excited and finite";
    const std::size_t unexcited = fit.summary.counts.unexcited;
    return fmt::format("mean {}, median {}, largest {}, over {} of {}{}", asPercent(relres.mean),
                       asPercent(relres.median), asPercent(relres.max), fmt::group_digits(relres.pages),
                       counted(fit.shape.pages, "page"),
                       unexcited == 0 ? "" : fmt::format(" ({} unexcited)", fmt::group_digits(unexcited)));
}

std::string alignedLine(const SummaryLine& line)
{
    return fmt::format("{:<12}{}\n", line.label, line.text);
}

void addGainLine(std::vector<SummaryLine>& lines, const char* label, const std::vector<double>& gains)
{
    if (!gains.empty())
        lines.push_back({label, fmt::format("{}", fmt::join(gains, ", "))});
}

} // namespace

std::vector<std::string> leftOut(const Results& results)
{
    const FitOptions& options = results.fit.options;
    std::vector<std::string> phrases;
    if (!options.excludedRows.empty())
        phrases.push_back(fmt::format("experiment{} {}", options.excludedRows.size() == 1 ? "" : "s",
                                      numbersText(options.excludedRows, ", ")));
    const std::size_t outliers = results.fit.summary.counts.outliers;
    if (options.outliers == OutlierMode::Reject && outliers > 0)
        phrases.push_back(counted(outliers, "rejected outlier"));
    if (!results.analysis.import.pages.empty())
        phrases.push_back("all pages but " + rangesText(results.analysis.import.pages));
    if (const auto& recording = results.analysis.import.recording; recording && recording->spectrum.time)
        phrases.push_back(fmt::format("all but {:g} to {:g} s", recording->spectrum.time->low,
                                      recording->spectrum.time->high));
    return phrases;
}

std::vector<SummaryLine> summaryLines(const Results& results, const RunRecord& run)
{
    std::vector<SummaryLine> lines;
    constexpr std::size_t mostFiles = 8;
    const std::vector<std::filesystem::path>& files = results.analysis.files;
    for (std::size_t file = 0; file < std::min(files.size(), mostFiles); ++file)
        lines.push_back({"File", pathText(files[file])});
    if (files.size() > mostFiles)
        lines.back().text += " and " + grouped(files.size() - mostFiles) + " more";
    if (const Provenance* method = methodOf(results.batch))
        lines.push_back(
            {"Method", fmt::format("{}: {}. {}", method->method, method->recognised, method->reason)});
    lines.push_back({"Pages", pagesLine(results.batch)});
    lines.push_back({"A", results.batch.toeplitz ? "Hermitian Toeplitz" : channelList(results.batch.inputs)});
    lines.push_back({"B", channelList(results.batch.outputs)});
    addGainLine(lines, "Gains of A", results.analysis.import.gainsA);
    addGainLine(lines, "Gains of B", results.analysis.import.gainsB);
    if (const std::optional<Band>& band = results.fit.options.band)
        lines.push_back(
            {"Band", fmt::format("{:g} to {}", band->low, valueOnAxis(results.batch, band->high))});
    if (!results.fit.options.ignored.empty())
        lines.push_back({"Greyed", firstFew(results.fit.options.ignored.size(), [&](std::size_t index) {
                             const Band band = results.fit.options.ignored[index];
                             return fmt::format("{:g} to {}", band.low,
                                                valueOnAxis(results.batch, band.high));
                         })});
    if (results.fit.options.autoWeights && !results.fit.rowWeights.empty())
        lines.push_back({"Weights", fmt::format("by each experiment's noise, from {:.3g} to {:.3g}",
                                                std::ranges::min(results.fit.rowWeights),
                                                std::ranges::max(results.fit.rowWeights))});
    if (const ResponseEstimator estimator = results.fit.options.estimator; estimator != ResponseEstimator::H1)
        lines.push_back(
            {"Estimator",
             fmt::format("{}. The check, the residual and the findings are those of the plain fit",
                         estimator == ResponseEstimator::H2 ? "H2" : "Hv")});
    lines.push_back({"Solver", solverLine(results.fit)});
    lines.push_back({"Check", checkLine(results.fit)});
    lines.push_back({"Residual", residualLine(results.fit)});
    if (const OutlierMode mode = results.fit.options.outliers; mode != OutlierMode::Off)
        lines.push_back({"Outliers", grouped(results.fit.summary.counts.outliers) +
                                         (mode == OutlierMode::Reject ? " found and rejected"
                                                                      : " marked, and kept in the fit")});
    if (const std::optional<Loop> loop = loopOf(results.batch, results.fit))
        for (const LoopAxis& axis : loop->axes)
            lines.push_back({"Sensitivity", axis.name + ": " + describeLoopAxis(axis)});
    const std::vector<std::string> omitted = leftOut(results);
    lines.push_back({"Left out", omitted.empty() ? "nothing" : fmt::format("{}", fmt::join(omitted, "; "))});
    for (const std::string& note : run.notes)
        lines.push_back({"Note", note});
    return lines;
}

std::string summaryText(const Results& results, const RunRecord& run)
{
    return summaryText(summaryLines(results, run), results.fit.summary.findings);
}

std::string summaryText(std::span<const SummaryLine> lines, std::span<const Finding> findings)
{
    std::string text;
    for (const SummaryLine& line : lines)
        text += alignedLine(line);
    for (const Finding& finding : findings) {
        if (finding.folded)
            continue;
        constexpr std::array labels{"Note", "Warning", "FAULT"};
        text += alignedLine({labels.at(static_cast<std::size_t>(finding.severity)),
                             finding.headline + ' ' + finding.message});
        if (finding.remedy)
            text += alignedLine({"  Remedy", finding.remedy->sentenceWithFlags()});
    }
    return text;
}

std::string writtenText(const std::vector<std::filesystem::path>& paths)
{
    std::string text;
    for (const std::filesystem::path& path : paths)
        text += alignedLine({"Written", pathText(path)});
    return text;
}

} // namespace pagefit
