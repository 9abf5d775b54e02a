#include "io/import/import.h"

#include "compute/base/wording.h"
#include "io/files/limits.h"
#include "io/import/conditions.h"
#include "io/import/pages/import_pages.h"
#include "io/import/recording/import_recording.h"
#include "io/run/adjust.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// The samples and the pages stay in memory while the outlier search adds its results.
void requireRoomForSearch(const Input& imported, std::size_t memory, std::size_t bytesPerCell)
{
    const Recording& recording = *imported.recording;
    const Batch& batch = imported.batch;
    const std::size_t channels =
        recording.inputs.size() + recording.outputs.size() + recording.references.size();
    const std::size_t bytes = channels * recording.size().runs * recording.size().samples * sizeof(double) +
                              (batch.a.size() + batch.b.size()) * sizeof(Complex) +
                              batch.shape.pages * batch.shape.rows * bytesPerCell;
    if (bytesPerCell > 0 && bytes > memory)
        throw InputError(
            fmt::format("The recording, its spectra and the outlier search need {} of memory, and {} "
                        "may be used. Choose fewer channels or less overlap.",
                        bytesText(bytes), bytesText(memory)));
}

} // namespace

Input importBatch(const Source& source, const ImportSettings& settings, const Progress& progress,
                  std::optional<std::size_t> memoryLimit, std::size_t bytesPerCell)
{
    requireUnchanged(source);
    Input imported = settings.recording ? importRecording(source, settings, progress, memoryLimit)
                                        : importPages(source, settings, progress, memoryLimit, bytesPerCell);
    if (imported.recording)
        requireRoomForSearch(imported, usableMemory(memoryLimit), bytesPerCell);
    else
        imported.conditions.speed = statedSpeed(source, settings.speed);
    imported.conditions.date = statedDate(source);
    for (const auto& array : source.arrays)
        array->finishReading();
    applyTypedNames(settings, imported.batch);
    imported.notes.insert(imported.notes.end(), source.notes.begin(), source.notes.end());
    return imported;
}

} // namespace pagefit
