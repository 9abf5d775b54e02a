#include "compute/estimate/transform.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/card_spectra.h"
#include "compute/estimate/real_fft.h"
#include "compute/estimate/window.h"
#include "compute/fit/closed_loop.h"

#include <fmt/core.h>

#include <atomic>
#include <numbers>

namespace pagefit {
namespace {

/// A force window: between pulses, a hammer's sensor gives only noise.
void gate(std::span<const double> samples, double offset, double level, std::span<double> prepared)
{
    const std::size_t reach = 32 + samples.size() / 100;
    std::size_t kept = 0;
    for (std::size_t i = 0; i <= samples.size(); ++i) {
        if (i < samples.size() && std::abs(samples[i] - offset) <= level)
            continue;
        for (; kept < (i == samples.size() ? i : i - std::min(i, reach)); ++kept)
            prepared[kept] = 0;
        kept = i + reach;
    }
}

void prepareRow(std::span<const double> samples, const Cut& cut, Detrend detrend, double gateLevel,
                std::span<const double> window, std::span<double> prepared)
{
    const std::size_t count = samples.size();
    const auto isFinite = [](double sample) { return std::isfinite(sample); };
    if (cut.offsetIsMedian && detrend == Detrend::Mean && std::ranges::all_of(samples, isFinite)) {
        const double offset = medianOf(std::vector(samples.begin(), samples.end()));
        for (std::size_t i = 0; i < count; ++i)
            prepared[i] = (samples[i] - offset) * window[i];
        if (gateLevel > 0)
            gate(samples, offset, gateLevel, prepared);
    } else {
        prepareSegment(samples, detrend, window.first(count), prepared.first(count));
    }
    std::ranges::fill(prepared.subspan(count), 0);
}

void describeTransform(const Study& study, const Cut& cut, Estimate& made)
{
    const double resolution = study.recording.rate / static_cast<double>(cut.length);
    for (std::size_t page = 0; page < made.batch.shape.pages; ++page)
        made.batch.axis[page] =
            static_cast<double>(page) * study.recording.rate / static_cast<double>(cut.length);
    for (const Excerpt& row : cut.rows)
        made.batch.rowOrigins.push_back(study.recording.stretchOf(row));
    made.provenance.taper = cut.window == Window::None   ? Provenance::Taper::None
                            : cut.window == Window::Hann ? Provenance::Taper::Hann
                                                         : Provenance::Taper::Other;

    constexpr std::array windows{"a Hann window", "no window", "a flat-top window", "an exponential window"};
    constexpr std::array trends{"no trend", "the mean", "a straight line"};
    const bool median = cut.offsetIsMedian && study.settings.detrend == Detrend::Mean;
    made.notes.push_back(
        fmt::format("Each row has {} and {} removed: {} lines, {:.6g} Hz apart.",
                    windows.at(static_cast<std::size_t>(cut.window)),
                    median ? "its offset" : trends.at(static_cast<std::size_t>(study.settings.detrend)),
                    grouped(made.batch.shape.pages), resolution));
    if (cut.window == Window::Exponential) {
        made.provenance.addedDecay = -std::log(cut.windowEnd) * resolution;
        made.batch.findings.push_back(
            {FindingKind::AddedDamping, Severity::Caution, "The window adds damping.",
             fmt::format("The exponential window widens each resonance by {:.3g} Hz, so narrow peaks are too "
                         "low. A model takes that out. "
                         "To do without the window, record until the response has died away.",
                         made.provenance.addedDecay / std::numbers::pi)});
    }
}

} // namespace

bool isEmptyAtZero(const Cut& cut, Detrend detrend)
{
    return detrend != Detrend::None && (cut.window == Window::None || cut.offsetIsMedian);
}

void requireMemory(const Study& study, std::size_t rows, std::size_t pages, std::size_t moreForChannel)
{
    const Recording& recording = study.recording;
    if (rows > maxRows)
        throw InputError(fmt::format("This cut makes {} rows, and the limit is {}.", rows, maxRows),
                         {{"Take longer segments", {{"segment"}}}});
    // The spectra lie beside the samples, and later beside the pages of a closed loop's two fits.
    const std::size_t channels = study.levels.size();
    const std::size_t spectrum = rows * pages * sizeof(Complex);
    const std::size_t samples = channels * recording.runs * recording.samples * sizeof(double);
    const std::size_t references = recording.references.size();
    const std::size_t copies = references > 0 ? (2 * channels - references) * spectrum : 0;
    if (const std::size_t bytes = channels * (spectrum + moreForChannel) + std::max(samples, copies);
        bytes > study.memory)
        throw InputError(fmt::format("The recording and its spectra need {} of memory, and {} may be used.",
                                     bytesText(bytes), bytesText(study.memory)),
                         {{"Take less overlap", {{"overlap"}}}, {"Use a part of the time", {{"time"}}}});
}

Batch makeSpectra(const Study& study, std::size_t rows, std::size_t pages, const SamplesOnCard* card)
{
    requireMemory(study, rows, pages, 0);
    const Recording& recording = study.recording;
    const std::size_t references = recording.references.size();
    const Shape shape{rows, recording.inputs.size(), recording.outputs.size(), pages};
    Batch batch = card != nullptr && references == 0 ? describeBatch(shape) : makeBatch(shape);
    batch.references = references;
    batch.z.resize(pages * rows * references);
    if (references > 0)
        batch.makeEstimator = makeClosedLoopEstimator;
    std::ranges::transform(recording.inputs, batch.inputs.begin(), &TimeSeries::channel);
    std::ranges::transform(recording.outputs, batch.outputs.begin(), &TimeSeries::channel);
    batch.hasAxis = true;
    batch.axisChannel = {"frequency", "Hz"};
    std::ranges::fill(batch.axis, 0);
    return batch;
}

std::vector<SeriesColumn> seriesColumns(const Recording& recording, Batch& spectra,
                                        std::span<const SampleArray> outputs)
{
    std::vector<SeriesColumn> columns;
    const std::size_t rows = spectra.shape.rows;
    const auto add = [&](const std::vector<TimeSeries>& role, Complex* pages) {
        for (std::size_t column = 0; column < role.size(); ++column)
            columns.push_back({role[column].samples.data(), pages + column * rows, role.size() * rows});
    };
    add(recording.inputs, spectra.a.data());
    if (outputs.empty())
        add(recording.outputs, spectra.b.data());
    for (std::size_t column = 0; column < outputs.size(); ++column)
        columns.push_back({outputs[column].data(), &spectra.b[column * rows], outputs.size() * rows});
    add(recording.references, spectra.z.data());
    return columns;
}

void transformColumns(const Recording& recording, const Cut& cut, Detrend detrend,
                      std::span<const SeriesColumn> columns, const Progress& progress)
{
    const std::size_t rows = cut.rows.size();
    const std::size_t pages = cut.length / 2 + 1;
    const std::vector<double> window = windowValues(cut.window, cut.length, cut.windowEnd);

    // A spectrum runs across the pages, so writing one alone would touch a cache line for each value. A block
    // of neighbouring rows is transformed within the cache, and then written in whole lines.
    const std::size_t lineStride = (pages + 3) / 4 * 4;
    const std::size_t blockRows = std::min(rows, std::clamp<std::size_t>(65536 / lineStride, 8, 32));
    const std::size_t blocksPerColumn = (rows + blockRows - 1) / blockRows;
    const std::size_t blocks = columns.size() * blocksPerColumn;

    const RealFft fft(cut.length);
    std::atomic<std::size_t> blocksDone = 0;
    parallelFor(blocks, 1, [&](std::size_t begin, std::size_t end) {
        const auto prepared = makeFftArray<double>(cut.length);
        const auto lines = makeFftArray<Complex>(blockRows * lineStride);
        for (std::size_t block = begin; block < end; ++block) {
            const std::size_t channel = block / blocksPerColumn;
            const SeriesColumn& column = columns[channel];
            const std::size_t firstRow = block % blocksPerColumn * blockRows;
            const std::size_t count = std::min(blockRows, rows - firstRow);
            for (std::size_t i = 0; i < count; ++i) {
                const Excerpt& row = cut.rows[firstRow + i];
                prepareRow({column.samples + recording.indexOf(row), row.samples}, cut, detrend,
                           channel < cut.inputGates.size() ? cut.inputGates[channel] : 0, window,
                           {prepared.get(), cut.length});
                if (!cut.slopes.empty())
                    for (std::size_t at = 0; at < row.samples; ++at)
                        prepared[at] -=
                            cut.slopes[channel * recording.runs + row.run] * static_cast<double>(at);
                fft.run(prepared.get(), &lines[i * lineStride]);
                if (isEmptyAtZero(cut, detrend))
                    lines[i * lineStride] *= 0;
            }
            for (std::size_t page = 0; page < pages; ++page)
                for (std::size_t i = 0; i < count; ++i)
                    column.firstPage[page * column.pageStride + firstRow + i] = lines[i * lineStride + page];
            progress.report("Transforming", static_cast<double>(++blocksDone) / static_cast<double>(blocks));
        }
    });
}

Estimate transformRows(const Study& study, const Cut& cut, const SamplesOnCard* card)
{
    Estimate made{.batch = makeSpectra(study, cut.rows.size(), cut.length / 2 + 1, card),
                  .settings = study.settings};
    describeTransform(study, cut, made);
    if (card != nullptr)
        CardSpectra(study, card->queue, card->channels, cut, study.settings.detrend).handTo(made.batch);
    else
        transformColumns(study.recording, cut, study.settings.detrend,
                         seriesColumns(study.recording, made.batch), study.progress);
    return made;
}

} // namespace pagefit
