#include "app/cli/job.h"
#include "compute/base/wording.h"
#include "compute/verify/accuracy/verdicts.h"
#include "io/import/answer.h"
#include "io/results/accuracy_reports.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

std::string wrongPagesText(const Audit& audit, const Batch& batch)
{
    if (audit.wrongPages.empty())
        return {};
    const std::size_t shown = std::min<std::size_t>(audit.wrongPages.size(), 10);
    std::vector<std::vector<std::string>> rows{
        {"wrong page", "its residual", "best possible", "distance from our X"}};
    for (const std::size_t page : std::span(audit.wrongPages).first(shown))
        rows.push_back({std::to_string(batch.pageNumbers[page]), asPercent(worstRelres(audit.theirs, page)),
                        asPercent(worstRelres(audit.ours, page)),
                        fmt::format("{:.2g}", audit.distance[page])});
    const std::size_t more = audit.wrongPages.size() - shown;
    return '\n' + tableText(rows) +
           (more == 0 ? "" : fmt::format("and {} more; --out lists all\n", grouped(more)));
}

ExitStatus runAudit(Invocation& invocation)
{
    std::string name;
    std::vector<std::filesystem::path> outputs;
    Arguments& arguments = invocation.arguments;
    arguments.option("--x", "NAME", "The array that holds the X to judge, in any of the files",
                     [&](const std::string& text) { name = text; });
    addResultsOption(arguments, outputs);
    const AnalysisOptions options(arguments, AnalysisOptions::SolverOption::NotOffered);
    arguments.parse();
    if (name.empty())
        throw InputError("No X is named. Add --x NAME; 'pagefit-cli info FILE' lists the arrays in a file.");

    const Job job = loadJob(options, outputs, invocation.progress());
    const Batch& batch = job.imported->batch;
    const Audit audit = auditAnswer(batch, importAnswer(*job.source, name, *job.source, *job.imported),
                                    job.analysis.options, invocation.progress());
    const RunRecord run =
        finishJob(job, auditResults(job.analysis, batch, audit), outputs, invocation.progress());
    invocation.print(auditJson(job.analysis, batch, audit, run),
                     fmt::format("{} on pages of {}:\n{}\n{}{}", name, shapeText(batch.shape),
                                 verdictOn(audit, batch), wrongPagesText(audit, batch),
                                 writtenText(outputs)));
    return exitStatusOf(audit.theirs);
}

} // namespace

const Command auditCommand{"audit", "Judge an X that another program computed",
                           "audit bearing.mat answer.mat --x X --out audit.csv", runAudit};

} // namespace pagefit
