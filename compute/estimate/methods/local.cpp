#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/local/local_estimator.h"
#include "compute/estimate/real_fft.h"
#include "compute/estimate/segmentation.h"
#include "compute/estimate/transform.h"
#include "compute/estimate/window.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// More lines than this are finer than anyone needs, and neighbours share a page.
constexpr std::size_t mostLocalPages = 32768;

std::string whyNotLocal(const Study& study)
{
    const Recording& recording = study.recording;
    const std::size_t needed =
        2 * narrowestHalfWidth(recording.inputs.size(), recording.references.size(), recording.runs) + 1;
    if (study.settings.window.value_or(Window::None) != Window::None ||
        study.settings.overlap.value_or(0) != 0)
        return "The local method takes no window and no overlap.";
    if (recording.samples < 4 * needed)
        return fmt::format("The local method needs runs of {} samples.", 4 * needed);
    if (std::ranges::any_of(study.levels, [](const Levels& levels) { return levels.nonFinite > 0; }))
        return "The local method transforms each run as a whole, so it cannot go round samples that are NaN "
               "or Inf.";
    return {};
}

std::string whyLocal(Study& study)
{
    return whyNotLocal(study).empty() && !study.settings.segment
               ? "The local method takes each run as a whole."
               : "";
}

Estimate makeLocal(Study& study)
{
    if (const std::string why = whyNotLocal(study); !why.empty())
        throw MethodUnsuited(why);
    const Recording& recording = study.recording;
    const std::size_t lines = recording.samples / 2;
    const std::size_t wanted =
        std::max(study.settings.segment.value_or(2 * mostLocalPages) / 2, std::size_t{8});
    // An odd number, so that a page has a middle line.
    const LocalLayout layout{((lines + wanted - 1) / wanted) | 1U, recording.runs};
    const std::size_t pages = lines / layout.linesInPage;

    Estimate made{.batch = makeSpectra(study, layout.linesInPage * recording.runs, pages),
                  .settings = study.settings};
    made.batch.makeEstimator = [layout](const Batch& batch) { return makeLocalEstimator(batch, layout); };
    const std::vector<SeriesColumn> columns = seriesColumns(recording, made.batch);
    const std::vector<double> window = windowValues(Window::None, recording.samples);
    const RealFft fft(recording.samples);
    parallelFor(columns.size() * recording.runs, 1, [&](std::size_t begin, std::size_t end) {
        const auto prepared = makeFftArray<double>(recording.samples);
        const auto spectrum = makeFftArray<Complex>(lines + 1);
        for (std::size_t task = begin; task < end; ++task) {
            study.progress.report("Transforming", shareOf(task, columns.size() * recording.runs));
            const SeriesColumn& column = columns[task / recording.runs];
            const std::size_t run = task % recording.runs;
            prepareSegment({column.samples + run * recording.samples, recording.samples},
                           study.settings.detrend, window, {prepared.get(), recording.samples});
            fft.run(prepared.get(), spectrum.get());
            // The line at 0 Hz holds the sensors' offsets.
            for (std::size_t page = 0; page < pages; ++page)
                std::copy_n(&spectrum[1 + page * layout.linesInPage], layout.linesInPage,
                            column.firstPage + page * column.pageStride + run * layout.linesInPage);
        }
    });
    const double spacing = recording.rate / static_cast<double>(recording.samples);
    for (std::size_t page = 0; page < pages; ++page) {
        const std::size_t middle = 1 + page * layout.linesInPage + layout.linesInPage / 2;
        made.batch.axis[page] = static_cast<double>(middle) * spacing;
    }
    made.provenance.rows = Subject::Lines;
    made.provenance.recognised = fmt::format("{}, {} of {:.4g} s",
                                             !study.hits().empty()                    ? "Hammer"
                                             : study.toneMotion() == ToneMotion::None ? "Broadband signal"
                                                                                      : "Sweep",
                                             counted(recording.runs, "whole run"), 1 / spacing);
    made.notes.push_back(
        fmt::format("Each of {} lines, {:.6g} Hz apart, is a model fitted to its neighbours.", grouped(pages),
                    spacing * static_cast<double>(layout.linesInPage)));
    return made;
}

} // namespace

const Method localMethod{"local", "the local method", whyLocal, makeLocal};

} // namespace pagefit
