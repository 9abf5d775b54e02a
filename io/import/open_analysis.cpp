#include "io/import/open_analysis.h"

#include "compute/base/stopwatch.h"
#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/import/advice.h"
#include "io/import/import_response.h"
#include "io/source/array_names.h"

#include <algorithm>

namespace pagefit {
namespace {

Input openFinished(OpenRequest& request, const std::vector<Finding>& changes)
{
    FitOptions& options = request.analysis.options;
    // Marks change nothing, and the window always asks for them.
    if (options.outliers == OutlierMode::Mark)
        options.outliers = OutlierMode::Off;
    if (options != FitOptions{.band = options.band, .ignored = options.ignored} ||
        request.analysis.import != settingsOfResponse(request.analysis.import))
        throw InputError(
            filesText(*request.source) +
            ": this is a finished response, so of the options of a fit only the band and the ignored "
            "lines apply. Leave the others out, or name the measurement.");
    Input input = importResponse(*request.source, request.analysis.import);
    Response response = *input.finished;
    response.findings.insert(response.findings.end(), changes.begin(), changes.end());
    input.finished = std::make_shared<const Response>(std::move(response));
    return input;
}

} // namespace

OpenRequest requestFor(std::vector<std::filesystem::path> files, std::span<const Edit> edits, Analysis start)
{
    SavedAnalysis saved{std::move(start), {}};
    if (const auto found = std::ranges::find_if(files, isAnalysisFile); found != files.end()) {
        saved = loadAnalysis(*found);
        files.erase(found);
    }
    if (const auto second = std::ranges::find_if(files, isAnalysisFile); second != files.end())
        throw InputError(pathText(*second) + ": this is a second saved analysis. Take one at a time.");
    saved.analysis.files.insert(saved.analysis.files.end(), files.begin(), files.end());
    return {{edited(std::move(saved.analysis), edits), std::move(saved.changedInputs)}};
}

Input openAnalysis(OpenRequest& request, const Progress& progress)
{
    const Stopwatch clock;
    Analysis& analysis = request.analysis;
    if (!request.source) {
        request.source =
            std::make_shared<const Source>(openSource(analysis.files, progress, request.memoryLimit));
        analysis.files = request.source->files;
    }
    std::vector<Finding> changes;
    for (const std::string& change : request.changedInputs)
        changes.push_back({FindingKind::InputChanged, Severity::Caution, "The input has changed.", change});
    // The search keeps a score, a level and a mark.
    const std::size_t searchBytes = analysis.options.outliers == OutlierMode::Off ? 0 : 2 * sizeof(float) + 1;
    const ArrayChoice& arrays = analysis.import.arrays;
    if (analysis.import.recording && analysis.options.needRows())
        analysis.import.recording->spectrum.needsRows = true;
    const bool finished = !analysis.import.recording && holdsResponse(*request.source, arrays);
    if (!finished && (!arrays.response.empty() || arrays.parts || !arrays.axisUnit.empty()))
        throw InputError("A finished response has neither A and B nor channels. Give options of one kind.");
    if (!finished && !analysis.import.recording && arrays.a.empty() && arrays.b.empty())
        askIfSidesAreUnknown(*request.source, arrays);
    Input input = finished ? openFinished(request, changes)
                           : importBatch(*request.source, analysis.import, progress, request.memoryLimit,
                                         searchBytes + request.extraBytesPerCell);
    analysis.import = input.settings;
    input.notes.insert(input.notes.end(), request.notes.begin(), request.notes.end());
    input.batch.findings.insert(input.batch.findings.end(), changes.begin(), changes.end());
    input.seconds = clock.seconds();
    return input;
}

} // namespace pagefit
