#include "io/import/import.h"

#include "io/import/pages/adjust.h"
#include "io/import/pages/import_pages.h"
#include "io/import/recording/import_recording.h"

namespace pagefit {
namespace {

Imported importAdjustedRecording(const Source& source, const ImportSettings& settings,
                                 const Progress& progress, std::optional<std::size_t> memoryLimit)
{
    Imported imported = importRecording(source, settings, progress, memoryLimit);
    adjustBatch(settings, imported.batch);
    return imported;
}

} // namespace

Imported importBatch(const Source& source, const ImportSettings& settings, const Progress& progress,
                     std::optional<std::size_t> memoryLimit, std::size_t bytesPerCell)
{
    requireUnchanged(source);
    Imported imported = settings.recording
                            ? importAdjustedRecording(source, settings, progress, memoryLimit)
                            : importPages(source, settings, progress, memoryLimit, bytesPerCell);
    for (const auto& array : source.arrays)
        array->finishReading();
    applyTypedNames(settings, imported.batch);
    imported.notes.insert(imported.notes.end(), source.notes.begin(), source.notes.end());
    return imported;
}

} // namespace pagefit
