#include "app/cli/response_job.h"

#include "compute/base/build_info.h"
#include "compute/base/stopwatch.h"
#include "compute/fit/fitter.h"
#include "compute/verify/solvers.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "io/source/array_names.h"

namespace pagefit {
namespace {

ResponseJob solvedResponse(OpenRequest request, const Progress& progress, const Stopwatch& clock)
{
    Job job = loadJob(std::move(request), progress);
    job.source = {};
    const double loadSeconds = clock.seconds();
    const Fit fit = Fitter(job.batch(), job.analysis.solver, Workload::OneFit, {.solvers = solverTable()})
                        .fit(job.analysis.options, progress);
    const Results results{job.analysis, job.imported->batch, fit};
    const RunRecord run{job.imported->notes, loadSeconds};
    return {job.analysis, responseOf(results.batch, fit), summaryJson(results, run),
            summaryText(results, run), exitStatusOf(fit)};
}

ResponseJob finishedResponse(const OpenRequest& request, const Stopwatch& clock)
{
    const FitOptions& options = request.analysis.options;
    if (options != FitOptions{.band = options.band, .ignored = options.ignored} ||
        request.analysis.import != ImportSettings())
        throw InputError(
            filesText(*request.source) +
            ": this is a finished response, so of the options of solve only --band and --ignore apply. Leave "
            "the others out, or name the measurement.");
    ImportedResponse imported = importResponse(*request.source);
    Response& response = imported.response;
    for (std::size_t line = 0; line < response.hertz.size(); ++line) {
        const auto holdsLine = [&](Band band) {
            return band.low <= response.hertz[line] && response.hertz[line] <= band.high;
        };
        if ((options.band && !holdsLine(*options.band)) || std::ranges::any_of(options.ignored, holdsLine))
            response.usable[line] = 0;
    }
    Json json{{"pagefit_version", version},
              {"files", Json::array()},
              {"pages", response.hertz.size()},
              {"columns", response.inputs.size()},
              {"outputs", response.outputs.size()},
              {"method", nullptr},
              {"added_decay", response.addedDecay},
              {"warnings", Json::array()},
              {"findings", Json::array()},
              {"notes", imported.notes},
              {"seconds", {{"load", clock.seconds()}}}};
    std::vector<SummaryLine> lines;
    for (const std::filesystem::path& file : request.source->files) {
        json["files"].push_back(pathText(file));
        lines.push_back({"File", pathText(file)});
    }
    for (const std::vector<std::string>& notes : {imported.notes, request.changedInputs})
        for (const std::string& note : notes)
            lines.push_back({"Note", note});
    return {request.analysis, std::move(response), std::move(json), summaryText(lines, {})};
}

} // namespace

ResponseJob loadResponse(OpenRequest request, const Progress& progress)
{
    const Stopwatch clock;
    Analysis& analysis = request.analysis;
    request.source =
        std::make_shared<const Source>(openSource(analysis.files, progress, request.memoryLimit));
    analysis.files = request.source->files;
    const ArrayChoice& arrays = analysis.import.arrays;
    if (!analysis.import.recording && arrays.a.empty() && arrays.b.empty() && holdsResponse(*request.source))
        return finishedResponse(request, clock);
    return solvedResponse(std::move(request), progress, clock);
}

} // namespace pagefit
