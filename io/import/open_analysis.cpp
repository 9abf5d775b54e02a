#include "io/import/open_analysis.h"

#include "compute/base/stopwatch.h"
#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/import/advice.h"
#include "io/import/conditions.h"
#include "io/import/import_response.h"
#include "io/import/structure/import_roving.h"
#include "io/import/structure/structure_files.h"
#include "io/source/array_names.h"

#include <algorithm>

namespace pagefit {
namespace {

Input openFinished(OpenRequest& request, const Progress& progress)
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
    std::optional<Input> merged = importRovingResponses(*request.source, request.analysis.import, progress);
    Input input = merged ? std::move(*merged) : importResponse(*request.source, request.analysis.import);
    Response response = *input.finished;
    if (const std::string& speed = request.analysis.import.speed;
        !speed.empty() || !response.conditions.speed)
        response.conditions.speed = statedSpeed(*request.source, speed);
    if (response.conditions.date.empty())
        response.conditions.date = statedDate(*request.source);
    input.finished = std::make_shared<const Response>(std::move(response));
    return input;
}

Input openInputOf(OpenRequest& request, const Progress& progress)
{
    const Analysis& analysis = request.analysis;
    const ArrayChoice& arrays = analysis.import.arrays;
    if (!analysis.import.recording && holdsResponse(*request.source, arrays))
        return openFinished(request, progress);
    if (!arrays.response.empty() || arrays.parts || !arrays.axisUnit.empty())
        throw InputError("A finished response has neither A and B nor channels. Give options of one kind.");
    if (!analysis.import.recording && arrays.a.empty() && arrays.b.empty())
        askIfSidesAreUnknown(*request.source, arrays);
    if (analysis.import.recording)
        if (std::optional<Input> merged =
                importRoving(*request.source, analysis, progress, request.memoryLimit))
            return std::move(*merged);
    // The search keeps a score, a level and a mark.
    const std::size_t searchBytes = analysis.options.outliers == OutlierMode::Off ? 0 : 2 * sizeof(float) + 1;
    return importBatch(*request.source, analysis.import, progress, request.memoryLimit,
                       searchBytes + request.extraBytesPerCell);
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
        Source source = openSource(analysis.files, progress, request.memoryLimit);
        takeGeometryTables(source);
        request.source = std::make_shared<const Source>(std::move(source));
        analysis.files = request.source->files;
    }
    if (analysis.import.recording && analysis.options.needRows())
        analysis.import.recording->spectrum.needsRows = true;
    if (analysis.import.recording) {
        SpectrumSettings& spectrum = analysis.import.recording->spectrum;
        spectrum.processor =
            spectrum.processor == Processor::Cpu ? Processor::Cpu : processorFor(analysis.solver);
    }
    // These are read first, so that a slip in their names shows before the long work.
    const Specimen structure = readStructure(*request.source, analysis.import.structure, progress);
    Input input = openInputOf(request, progress);
    if (input.visits.empty() && analysis.import.structure.roving.value_or(Roving::None) != Roving::None)
        throw InputError(
            filesText(*request.source) +
                ": a roving test takes several files or runs, each a recording or a finished response.",
            {{"Stack the files, with names such as *:force", {{"inputs"}, {"outputs"}}},
             {"Or take this as one measurement", {{"roving", "auto"}}}});
    input.structure = structure;
    if (input.settings.recording)
        input.settings.recording->spectrum.processor = Processor::Quicker;
    analysis.import = input.settings;
    input.notes.insert(input.notes.end(), request.notes.begin(), request.notes.end());
    for (const std::string& change : request.changedInputs)
        input.batch.findings.push_back(
            {FindingKind::InputChanged, Severity::Caution, "The input has changed.", change});
    input.seconds = clock.seconds();
    return input;
}

} // namespace pagefit
