#include "compute/estimate/transform.h"

#include "compute/base/parallel.h"
#include "compute/estimate/real_fft.h"
#include "compute/estimate/window.h"
#include "compute/fit/closed_loop.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>

namespace pagefit {
namespace {

/// A time series, and the column of A, B or Z that it becomes.
struct SeriesColumn {
    const double* samples;
    Complex* firstPage;
    std::size_t pageStride;
};

void addSeriesColumns(const std::vector<TimeSeries>& channels, std::size_t rows, Buffer<Complex>& pages,
                      std::vector<SeriesColumn>& columns)
{
    for (std::size_t column = 0; column < channels.size(); ++column)
        columns.push_back(
            {channels[column].samples.data(), pages.data() + column * rows, channels.size() * rows});
}

void checkSeriesLengths(const Recording& recording)
{
    for (const auto* role : {&recording.inputs, &recording.outputs, &recording.references})
        for (const TimeSeries& series : *role)
            if (series.samples.size() != recording.runs * recording.samples)
                throw std::invalid_argument("A channel's length disagrees with its recording.");
}

Batch makeSpectraBatch(const Recording& recording, const Segmentation& cut)
{
    Batch batch = makeBatch({cut.rows, recording.inputs.size(), recording.outputs.size(), cut.pages});
    batch.references = recording.references.size();
    if (batch.references > 0)
        batch.makeEstimator = makeClosedLoopEstimator;
    batch.z.resize(cut.pages * cut.rows * batch.references);
    std::ranges::transform(recording.inputs, batch.inputs.begin(), &TimeSeries::channel);
    std::ranges::transform(recording.outputs, batch.outputs.begin(), &TimeSeries::channel);
    batch.hasAxis = true;
    batch.axisChannel = {"frequency", "Hz"};
    for (std::size_t page = 0; page < cut.pages; ++page)
        batch.axis[page] = static_cast<double>(page) * recording.rate / static_cast<double>(cut.length);
    const auto secondsAt = [&](std::size_t sample) {
        return recording.startSeconds + static_cast<double>(sample) / recording.rate;
    };
    for (std::size_t row = 0; row < cut.rows; ++row) {
        const std::size_t first = row % cut.perRun * cut.hop;
        batch.rowOrigins.push_back({row / cut.perRun, secondsAt(first), secondsAt(first + cut.length)});
    }
    return batch;
}

} // namespace

Batch transformRecording(const Recording& recording, const SpectrumSettings& settings,
                         const Progress& progress)
{
    const Segmentation cut = planSegments(recording.size(), settings);
    checkSeriesLengths(recording);
    const std::vector<double> window = windowValues(settings.window.value_or(Window::Hann), cut.length);
    Batch batch = makeSpectraBatch(recording, cut);
    batch.errorWidening = overlapWidening(window, cut.hop, cut.perRun);

    std::vector<SeriesColumn> columns;
    addSeriesColumns(recording.inputs, cut.rows, batch.a, columns);
    addSeriesColumns(recording.outputs, cut.rows, batch.b, columns);
    addSeriesColumns(recording.references, cut.rows, batch.z, columns);

    // A spectrum runs across the pages, so writing one alone would touch a cache line for each value. A block
    // of neighbouring rows is transformed within the cache, and then written in whole lines.
    const std::size_t lineStride = (cut.pages + 3) / 4 * 4;
    const std::size_t blockRows = std::min(cut.rows, std::clamp<std::size_t>(65536 / lineStride, 8, 32));
    const std::size_t blocksPerColumn = (cut.rows + blockRows - 1) / blockRows;
    const std::size_t blocks = columns.size() * blocksPerColumn;
    // Line 0 is then zero but for rounding, which would be fitted as if it were data.
    const bool noDc = settings.window == Window::None && settings.detrend != Detrend::None;

    const RealFft fft(cut.length);
    std::atomic<std::size_t> blocksDone = 0;
    parallelFor(blocks, 1, [&](std::size_t begin, std::size_t end) {
        const auto prepared = makeFftArray<double>(cut.length);
        const auto lines = makeFftArray<Complex>(blockRows * lineStride);
        for (std::size_t block = begin; block < end; ++block) {
            const SeriesColumn& column = columns[block / blocksPerColumn];
            const std::size_t firstRow = block % blocksPerColumn * blockRows;
            const std::size_t rows = std::min(blockRows, cut.rows - firstRow);
            for (std::size_t i = 0; i < rows; ++i) {
                const std::size_t row = firstRow + i;
                const std::size_t start = row / cut.perRun * recording.samples + row % cut.perRun * cut.hop;
                prepareSegment({column.samples + start, cut.length}, settings.detrend, window,
                               {prepared.get(), cut.length});
                fft.run(prepared.get(), &lines[i * lineStride]);
                if (noDc)
                    lines[i * lineStride] *= 0;
            }
            for (std::size_t page = 0; page < cut.pages; ++page)
                for (std::size_t i = 0; i < rows; ++i)
                    column.firstPage[page * column.pageStride + firstRow + i] = lines[i * lineStride + page];
            progress.report("Transforming", static_cast<double>(++blocksDone) / static_cast<double>(blocks));
        }
    });
    return batch;
}

} // namespace pagefit
