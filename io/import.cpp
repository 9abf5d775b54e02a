#include "io/import.h"

#include "io/array_names.h"
#include "io/pages/adjust.h"
#include "io/pages/import_pages.h"
#include "io/pages/plan.h"
#include "io/recording/import_recording.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// Sees an array as pages of X, trying first the layout in which A and B were read.
std::optional<ArrayAsPages> seeAsAnswer(const std::shared_ptr<Array>& array, Layout layout, Shape shape)
{
    if (array->info.shape.size() > 3)
        return std::nullopt;
    for (const Layout candidate : {layout, array->info.habit, Layout::PagesFirst, Layout::PagesLast})
        for (const bool paged : {true, false})
            if (const ArrayAsPages x = seeAsPages(array, candidate, paged);
                x.count(AxisRole::Page) == shape.pages && x.count(AxisRole::Row) == shape.columns &&
                x.count(AxisRole::Column) == shape.outputs)
                return x;
    return std::nullopt;
}

Imported importAdjustedRecording(const Source& source, const ImportSettings& settings,
                                 const Progress& progress)
{
    Imported imported = importRecording(source, settings, progress);
    Batch& batch = imported.batch;
    checkGains(settings.gainsA, batch.shape.columns, 'A');
    checkGains(settings.gainsB, batch.shape.outputs, 'B');
    keepPages(batch, chosenPages(settings.pages, batch.shape.pages));
    applyGains(settings.gainsA, batch.shape.rows, batch.a);
    applyGains(settings.gainsB, batch.shape.rows, batch.b);
    return imported;
}

} // namespace

Imported importBatch(const Source& source, const ImportSettings& settings, const Progress& progress,
                     std::optional<std::size_t> memoryLimit)
{
    Imported imported = settings.recording ? importAdjustedRecording(source, settings, progress)
                                           : importPages(source, settings, progress, memoryLimit);
    for (const auto& array : source.arrays)
        array->finishReading();
    applyTypedNames(settings, imported.batch);
    imported.notes.insert(imported.notes.end(), source.notes.begin(), source.notes.end());
    return imported;
}

Buffer<Complex> importAnswer(const Source& source, const std::string& name, const Imported& imported)
{
    const std::shared_ptr<Array> array = findArray(source, name);
    const Batch& batch = imported.batch;
    // X may cover every page of the input, or only those that were chosen. One from another file follows
    // that file's habit.
    Shape whole = batch.shape;
    Layout layout = array->info.habit;
    if (!imported.settings.recording) {
        const Arrangement arrangement = planPages(source, imported.settings.arrays).arrangement;
        whole.pages = arrangement.shape.pages;
        if (arrangement.a.front().array->info.habit == layout)
            layout = arrangement.layout;
    }
    auto x = seeAsAnswer(array, layout, whole);
    std::vector<PageRange> ranges{{0, batch.shape.pages}};
    if (!x)
        x = seeAsAnswer(array, layout, batch.shape);
    else if (whole.pages != batch.shape.pages)
        ranges = chosenPages(imported.settings.pages, whole.pages);
    if (!x)
        throw InputError(fmt::format("{}: {} cannot be the X of these pages. It must hold {} pages of {}×{}.",
                                     filesText(source), listArrays({array}), whole.pages, whole.columns,
                                     whole.outputs));

    const std::size_t perPage = whole.columns * whole.outputs;
    Buffer<Complex> answer(batch.shape.pages * perPage);
    Complex* target = answer.data();
    for (const PageRange range : ranges) {
        copyPages({*x}, range, target, [](std::size_t /*elements*/) {});
        target += range.count * perPage;
    }
    array->finishReading();
    return answer;
}

} // namespace pagefit
