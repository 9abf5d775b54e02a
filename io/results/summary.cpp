#include "io/results/summary.h"

#include "compute/base/wording.h"
#include "compute/findings/residuals.h"
#include "compute/pages/row_origin.h"
#include "io/analysis/number_ranges.h"
#include "io/files/paths.h"

#include <fmt/format.h>

#include <cmath>

namespace pagefit {
namespace {

std::string summaryDuration(double seconds)
{
    return seconds < 1 ? fmt::format("{:.3g} ms", 1000 * seconds) : fmt::format("{:.1f} s", seconds);
}

/// "a, b, c and 5 more"
std::string firstFew(std::size_t count, const std::function<std::string(std::size_t)>& item)
{
    constexpr std::size_t most = 8;
    std::string text;
    for (std::size_t index = 0; index < std::min(count, most); ++index)
        text.append(index == 0 ? "" : ", ").append(item(index));
    return count > most ? fmt::format("{} and {} more", text, fmt::group_digits(count - most)) : text;
}

std::string channelList(const std::vector<Channel>& channels)
{
    return firstFew(channels.size(), [&](std::size_t index) {
        const Channel& channel = channels[index];
        return channel.unit.empty() ? channel.name : fmt::format("{} ({})", channel.name, channel.unit);
    });
}

std::string valueOnAxis(const Batch& batch, double value)
{
    const std::string& unit = batch.axisChannel.unit;
    return fmt::format("{:g}{}{}", value, unit.empty() ? "" : " ", unit);
}

std::string pageList(const Batch& batch, const std::vector<std::size_t>& pages)
{
    return firstFew(pages.size(), [&](std::size_t index) {
        const std::string number = std::to_string(batch.pageNumbers[pages[index]]);
        return batch.hasAxis ? fmt::format("{} ({})", number, valueOnAxis(batch, batch.axis[pages[index]]))
                             : number;
    });
}

std::string pagesLine(const Batch& batch)
{
    const Shape shape = batch.shape;
    std::string text = fmt::format("{} of {}, {} and {} ({})", counted(shape.pages, "page"),
                                   counted(shape.rows, "experiment"), counted(shape.columns, "input"),
                                   counted(shape.outputs, "output"), shapeText(shape));
    if (batch.hasAxis && shape.pages > 0)
        text += fmt::format(", {:g} to {}", batch.axis.front(), valueOnAxis(batch, batch.axis.back()));
    return text;
}

std::string solverLine(const Fit& fit)
{
    const std::string text = fmt::format("{}, in {}", fit.solver, summaryDuration(fit.seconds));
    return fit.solverNote.empty() ? text : fmt::format("{} ({})", text, fit.solverNote);
}

void addCheckLines(std::vector<SummaryLine>& lines, const Results& results)
{
    const Fit& fit = results.fit;
    const PageCounts& counts = fit.summary.counts;
    const std::size_t passed = counts.ok + counts.rankDeficient;
    lines.push_back({"Check", fmt::format("{} of {} passed", fmt::group_digits(passed),
                                          counted(fit.shape.pages, "page"))});
    const auto addPages = [&](const char* label, PageStatus status, std::string_view meaning) {
        std::vector<std::size_t> pages;
        for (std::size_t page = 0; page < fit.shape.pages; ++page)
            if (fit.status[page] == status)
                pages.push_back(page);
        if (!pages.empty())
            lines.push_back({label, fmt::format("{} {}: {}", counted(pages.size(), "page"), meaning,
                                                pageList(results.batch, pages))});
    };
    addPages("FAILED", PageStatus::Failed, "whose X must not be trusted");
    addPages("Low rank", PageStatus::RankDeficient, "where the data do not determine X");
    addPages("Not finite", PageStatus::NonFinite, "with NaN or Inf in the input");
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

void addOutlierLines(std::vector<SummaryLine>& lines, const Results& results)
{
    const Fit& fit = results.fit;
    if (fit.options.outliers == OutlierMode::Off)
        return;
    const Summary& summary = fit.summary;
    lines.push_back({"Outliers", fmt::format("{} {}", fmt::group_digits(summary.counts.outliers),
                                             fit.options.outliers == OutlierMode::Reject
                                                 ? "found and rejected"
                                                 : "marked, and kept in the fit")});
    for (const std::size_t row : summary.suspectRows) {
        const std::string origin = describeRowOrigin(results.batch, row);
        lines.push_back(
            {"Suspect",
             fmt::format("experiment {}{}: an outlier on {} of pages, median score {:.1f}", row + 1,
                         origin.empty() ? "" : " (" + origin + ")", asPercent(summary.rows[row].outlierShare),
                         summary.rows[row].medianScore)});
    }
    if (const std::vector<std::size_t> noisy = noisyPages(fit); !noisy.empty())
        lines.push_back({"Noisy pages", pageList(results.batch, noisy)});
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
                                      rangesText(numberRanges(options.excludedRows))));
    const std::size_t outliers = results.fit.summary.counts.outliers;
    if (options.outliers == OutlierMode::Reject && outliers > 0)
        phrases.push_back(counted(outliers, "rejected outlier"));
    if (!results.analysis.import.pages.empty())
        phrases.push_back("all pages but " + rangesText(results.analysis.import.pages));
    return phrases;
}

std::vector<SummaryLine> summaryLines(const Results& results, const RunRecord& run)
{
    std::vector<SummaryLine> lines;
    for (const std::filesystem::path& file : results.analysis.files)
        lines.push_back({"File", pathText(file)});
    lines.push_back({"Pages", pagesLine(results.batch)});
    lines.push_back({"A", results.batch.toeplitz ? "Hermitian Toeplitz" : channelList(results.batch.inputs)});
    lines.push_back({"B", channelList(results.batch.outputs)});
    addGainLine(lines, "Gains of A", results.analysis.import.gainsA);
    addGainLine(lines, "Gains of B", results.analysis.import.gainsB);
    if (const std::optional<Band>& band = results.fit.options.band)
        lines.push_back(
            {"Band", fmt::format("{:g} to {}", band->low, valueOnAxis(results.batch, band->high))});
    lines.push_back({"Solver", solverLine(results.fit)});
    addCheckLines(lines, results);
    lines.push_back({"Residual", residualLine(results.fit)});
    addOutlierLines(lines, results);
    const std::vector<std::string> omitted = leftOut(results);
    lines.push_back({"Left out", omitted.empty() ? "nothing" : fmt::format("{}", fmt::join(omitted, "; "))});
    for (const std::string& note : run.notes)
        lines.push_back({"Note", note});
    for (const Warning& warning : results.fit.summary.warnings)
        lines.push_back({"Warning", warning.message});
    return lines;
}

std::string summaryText(const Results& results, const RunRecord& run)
{
    std::string text;
    for (const SummaryLine& line : summaryLines(results, run))
        text += alignedLine(line);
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
