#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/transform.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

/// The steps at one frequency, from any run.
using Visits = std::vector<SineStep>;

double hertzOf(const Recording& recording, const SineStep& step)
{
    return step.tone * recording.rateOf(step.excerpt.run) / (2 * std::numbers::pi);
}

std::vector<Visits> byFrequency(const Recording& recording, std::vector<SineStep> steps)
{
    // A tone that parts by this much in a step loses 1% in the fit.
    constexpr double mostRadians = 0.5;
    std::ranges::stable_sort(steps, {}, [&](const SineStep& step) { return hertzOf(recording, step); });
    std::vector<Visits> tones;
    for (const SineStep& step : steps) {
        // Two tones are one where they part by less than half a radian in a step.
        const double radians = step.tone * static_cast<double>(step.excerpt.samples);
        if (tones.empty() ||
            (1 - hertzOf(recording, tones.back().front()) / hertzOf(recording, step)) * radians > mostRadians)
            tones.emplace_back();
        tones.back().push_back(step);
    }
    for (Visits& visits : tones)
        std::ranges::sort(
            visits, {}, [](const SineStep& step) { return std::pair(step.excerpt.run, step.excerpt.start); });
    return tones;
}

/// The first half of a step is left to settle, and its very end may belong to the next.
Excerpt settledPart(const SineStep& step)
{
    const auto [run, start, samples] = step.excerpt;
    return {run, start + samples / 2, samples - samples / 2 - std::max<std::size_t>(samples / 100, 8)};
}

/// Fits c cos + s sin + offset to each channel. Phases count from the start of the step.
void fitSine(const Recording& recording, const SineStep& step, Excerpt block,
             std::span<const SeriesColumn> columns, std::size_t page, std::size_t row)
{
    const auto count = static_cast<double>(block.samples);
    std::vector<Complex> wave(block.samples);
    Complex mean;
    for (std::size_t i = 0; i < wave.size(); ++i) {
        wave[i] = std::polar(1.0, -step.tone * static_cast<double>(block.start - step.excerpt.start + i));
        mean += wave[i] / count;
    }
    double energy = 0;
    Complex skew;
    for (Complex& value : wave) {
        value -= mean;
        energy += std::norm(value);
        skew += value * value;
    }
    for (const SeriesColumn& column : columns) {
        const double* samples = column.samples + recording.indexOf(block);
        Complex sum;
        for (std::size_t i = 0; i < wave.size(); ++i)
            sum += wave[i] * (samples[i] - samples[0]);
        // Scaled so that white noise is as large in a short row as in a long one.
        column.firstPage[page * column.pageStride + row] =
            (energy * sum - skew * std::conj(sum)) / (energy * energy - std::norm(skew)) * std::sqrt(count);
    }
}

/// With no noise to dither it, a converter is off by up to a fifth of its step on the amplitude of a sine.
void findRoundedTones(const Study& study, std::span<const Visits> tones, Batch& batch)
{
    // From one peak to the other, which makes that an eighth of X.
    constexpr double leastSteps = 3.5;
    const Recording& recording = study.recording;
    // A tone that divides the rate takes a few values of itself.
    if (study.drives.front().levels.hasFewValues())
        return;
    Evidence evidence;
    for (std::size_t output = 0; output < recording.outputs.size(); ++output) {
        const Levels& levels = study.levels[recording.inputs.size() + output];
        const auto isRounded = [&](const SineStep& step) {
            const auto [low, high] =
                std::ranges::minmax(recording.samplesOf(recording.outputs[output], settledPart(step)));
            return high - low < leastSteps * levels.step;
        };
        const std::size_t before = evidence.pages.size();
        for (std::size_t page = 0; page < tones.size(); ++page)
            if (std::ranges::all_of(tones[page], isRounded))
                evidence.pages.push_back(page);
        if (evidence.pages.size() > before)
            evidence.channels.push_back(recording.outputs[output].channel.name);
    }
    if (evidence.pages.empty())
        return;
    std::ranges::sort(evidence.pages);
    evidence.pages.erase(std::unique(evidence.pages.begin(), evidence.pages.end()), evidence.pages.end());
    const std::string headline = fmt::format("'{}' hardly moves its converter.", evidence.channels.front());
    const std::string message = fmt::format(
        "It spans only a few steps {}, with no noise to smooth them. X is off by a tenth or more there, "
        "whatever its band says. Drive harder, or take a finer range.",
        describePages(batch, evidence.pages));
    batch.findings.push_back(
        {FindingKind::BelowPrecision, Severity::Caution, headline, message, std::move(evidence)});
}

bool asksForCut(const SpectrumSettings& settings)
{
    return settings.segment || settings.overlap.value_or(0) != 0 ||
           settings.window.value_or(Window::None) != Window::None;
}

std::string whySines(Study& study)
{
    if (study.settings.givesCut() || study.steps().empty())
        return {};
    // Strong hum on noise is a steady tone too, but not at so many frequencies in turn.
    constexpr std::size_t leastTones = 3;
    if (study.recording.rates.empty() && byFrequency(study.recording, study.steps()).size() < leastTones &&
        std::ranges::min(study.steps(), {}, &SineStep::purity).purity < purityOfSine)
        return {};
    return "The frequency stays put for a while, so each step gives one exact line.";
}

Estimate makeSines(Study& study)
{
    const Recording& recording = study.recording;
    if (asksForCut(study.settings))
        throw MethodUnsuited("The steps of a sine take no segment, overlap or window.");
    const std::vector<Visits> tones = byFrequency(study.recording, study.steps());
    if (tones.empty())
        throw MethodUnsuited(
            "The test signal is no stepped sine: its frequency never stays put for four cycles.");
    // A row should hold a cycle, or harmonics and slow noise would get into it.
    constexpr double mostBlocks = 8;
    // Twice the unknowns of a sine with an offset.
    constexpr double leastSamples = 6;
    // Two degrees of freedom for the bands.
    constexpr std::size_t leastBlocks = 3;
    double blocks = mostBlocks;
    std::size_t mostVisits = 0;
    for (const Visits& visits : tones) {
        mostVisits = std::max(mostVisits, visits.size());
        for (const SineStep& step : visits) {
            const auto samples = static_cast<double>(settledPart(step).samples);
            blocks = std::min(
                {blocks, std::round(samples * step.tone / (2 * std::numbers::pi)), samples / leastSamples});
        }
    }
    const std::size_t rows = std::max(static_cast<std::size_t>(blocks), leastBlocks) * mostVisits;

    Estimate made{.batch = makeSpectra(study, rows, tones.size()), .settings = study.settings};
    const std::vector<SeriesColumn> columns = seriesColumns(recording, made.batch);
    parallelFor(tones.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            const Visits& visits = tones[page];
            for (std::size_t visit = 0; visit < visits.size(); ++visit) {
                const std::size_t firstRow = visit * rows / visits.size();
                const std::size_t count = (visit + 1) * rows / visits.size() - firstRow;
                const Excerpt part = settledPart(visits[visit]);
                for (std::size_t block = 0; block < count; ++block)
                    fitSine(recording, visits[visit],
                            {part.run, part.start + block * part.samples / count, part.samples / count},
                            columns, page, firstRow + block);
                made.batch.axis[page] +=
                    hertzOf(recording, visits[visit]) / static_cast<double>(visits.size());
            }
            study.progress.report("Fitting sines",
                                  static_cast<double>(page) / static_cast<double>(tones.size()));
        }
    });
    findRoundedTones(study, tones, made.batch);
    made.provenance.rows = Subject::Blocks;
    made.provenance.recognised =
        fmt::format("Stepped sine, {} from {:.4g} to {:.4g} Hz", counted(study.steps().size(), "step"),
                    made.batch.axis.front(), made.batch.axis.back());
    if (tones.size() == 1)
        made.provenance.recognised = fmt::format("Sine of {:.6g} Hz", made.batch.axis.front());
    for (const SineStep& step : study.steps())
        made.provenance.marks.push_back(recording.stretchOf(step.excerpt));
    made.notes.push_back(
        fmt::format("A page is a frequency. The first half of each step is left to settle, and the "
                    "rest makes {}.",
                    counted(rows, "row")));
    return made;
}

} // namespace

const Method sinesMethod{"sines", "the steps of the sine", whySines, makeSines};

} // namespace pagefit
