#include "io/import/open_analysis.h"

#include "compute/base/wording.h"
#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"

#include <algorithm>
#include <utility>

namespace pagefit {
namespace {

/// For "run1:u", and for "run1[2]" where an array has its file's name.
void followFiles(std::string& name, std::span<const std::filesystem::path> before,
                 std::span<const std::filesystem::path> after)
{
    for (std::size_t index = 0; index < std::min(before.size(), after.size()); ++index) {
        const std::string stem = pathText(before[index].stem());
        const bool lone = before[index].extension() == ".npy" || before[index].extension() == ".wav";
        if (name.starts_with(stem + ':') || (lone && (name == stem || name.starts_with(stem + '[')))) {
            name.replace(0, stem.size(), pathText(after[index].stem()));
            return;
        }
    }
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

OpenRequest requestApplying(Analysis analysis, std::vector<std::filesystem::path> files,
                            std::span<const Edit> edits)
{
    if (const auto saved = std::ranges::find_if(files, isAnalysisFile); saved != files.end())
        throw InputError(pathText(*saved) +
                         ": this is a saved analysis. Name the measurement that the analysis is for.");
    ArrayChoice& arrays = analysis.import.arrays;
    for (std::string* name : {&arrays.a, &arrays.b, &arrays.axis, &arrays.weights})
        followFiles(*name, analysis.files, files);
    if (auto& recording = analysis.import.recording)
        for (std::vector<std::string>* names :
             {&recording->inputs, &recording->outputs, &recording->references})
            for (std::string& name : *names)
                followFiles(name, analysis.files, files);
    analysis.files = std::move(files);
    const std::set<std::size_t> excluded = std::exchange(analysis.options.excludedRows, {});
    OpenRequest request{{edited(std::move(analysis), edits), {}}};
    if (!excluded.empty() && request.analysis.options.excludedRows.empty())
        request.notes.push_back("The analysis excluded experiments of its own files (" +
                                numbersText(excluded, ", ") + "). Here all are used.");
    return request;
}

Input openAnalysis(OpenRequest& request, const Progress& progress)
{
    Analysis& analysis = request.analysis;
    if (!request.source) {
        request.source =
            std::make_shared<const Source>(openSource(analysis.files, progress, request.memoryLimit));
        analysis.files = request.source->files;
    }
    // The search keeps a score, a level and a mark.
    const std::size_t searchBytes = analysis.options.outliers == OutlierMode::Off ? 0 : 2 * sizeof(float) + 1;
    Input imported = importBatch(*request.source, analysis.import, progress, request.memoryLimit,
                                 searchBytes + request.extraBytesPerCell);
    analysis.import = imported.settings;
    imported.notes.insert(imported.notes.end(), request.notes.begin(), request.notes.end());
    for (const std::string& change : request.changedInputs)
        imported.batch.findings.push_back(
            {FindingKind::InputChanged, Severity::Caution, "The input has changed.", change});
    return imported;
}

} // namespace pagefit
