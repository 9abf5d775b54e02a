#include "io/import/open_analysis.h"

#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"

#include <algorithm>

namespace pagefit {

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

Imported openAnalysis(OpenRequest& request, const Progress& progress)
{
    Analysis& analysis = request.analysis;
    if (!request.source) {
        request.source =
            std::make_shared<const Source>(openSource(analysis.files, progress, request.memoryLimit));
        analysis.files = request.source->files;
    }
    // The search keeps a score, a level and a mark.
    const std::size_t searchBytes = analysis.options.outliers == OutlierMode::Off ? 0 : 2 * sizeof(float) + 1;
    Imported imported = importBatch(*request.source, analysis.import, progress, request.memoryLimit,
                                    searchBytes + request.extraBytesPerCell);
    analysis.import = imported.settings;
    for (const std::string& change : request.changedInputs)
        imported.batch.findings.push_back(
            {"input-changed", Topic::Measurement, Severity::Caution, "The input has changed.", change});
    return imported;
}

} // namespace pagefit
