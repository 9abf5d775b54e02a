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

    Arguments& arguments = invocation.arguments;
    arguments.option("--x", "NAME", "The array that holds the X to judge, in any of the files",
                     [&](const std::string& text) { name = text; });

    AnalysisOptions options(arguments, resultOutputs, AnalysisOptions::SolverOption::NotOffered);
    arguments.parse();
    if (name.empty())
        throw InputError("No X is named. Add --x NAME; 'pagefit-cli info FILE' lists the arrays in a file.");

    OpenRequest request = options.request();
    const std::shared_ptr<const Input> input = openPages(request, invocation.progress());
    const Batch& batch = input->batch;
    const auto audit = std::make_shared<const Audit>(
        auditAnswer(batch, importAnswer(*request.source, name, *request.source, *input),
                    request.analysis.options, invocation.progress()));
    const Outcome outcome = auditOutcome(request.analysis, input, audit);
    invocation.print(auditJson(outcome, *audit, writeTimed(options, outcome, invocation.progress())),
                     fmt::format("{} on pages of {}:\n{}\n{}{}", name, shapeText(batch.shape),
                                 verdictOn(*audit, batch), wrongPagesText(*audit, batch),
                                 writtenText(options.outputs())));
    return exitStatusOf(outcome);
}

} // namespace

const Command auditCommand{"audit", "Judge an X that another program computed",
                           "audit bearing.mat answer.mat --x X --out audit.csv", runAudit};

} // namespace pagefit
