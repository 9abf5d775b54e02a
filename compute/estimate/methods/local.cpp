#include "compute/base/side_by_side.h"
#include "compute/base/wording.h"
#include "compute/estimate/card_fft.h"
#include "compute/estimate/card_spectra.h"
#include "compute/estimate/faults/changes.h"
#include "compute/estimate/faults/gaps.h"
#include "compute/estimate/faults/harmonics.h"
#include "compute/estimate/local/local_fit.h"
#include "compute/estimate/segmentation.h"
#include "compute/fit/refined.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// More lines than this are finer than anyone needs, and neighbours share a page.
constexpr std::size_t mostLocalPages = 32768;
/// Near 0 Hz pages stay this close together, so that a slow corner keeps its lines however long the run.
constexpr double widestRelativeStep = 1.0 / 64;

std::string whyNotLocal(const Study& study)
{
    if (study.settings.window.value_or(Window::None) != Window::None ||
        study.settings.overlap.value_or(0) != 0)
        return "Local models take no window and no overlap.";
    if (narrowestHalfWidth(study.recording, piecesWithout(study.recording, findGaps(study))) == 0)
        return "The runs, or their pieces between missing samples, are too short for local models.";
    return {};
}

/// In lines of the longest run.
std::vector<double> placesOfPages(const Study& study, bool fromZero)
{
    const std::size_t lines = study.recording.samples / 2;
    const std::size_t wanted =
        std::max(study.settings.segment.value_or(2 * mostLocalPages) / 2, std::size_t{8});
    // An odd number, so that a page has a middle line.
    const std::size_t widest = ((lines + wanted - 1) / wanted) | 1U;
    const auto stepAt = [&](std::size_t line) {
        return study.settings.segment
                   ? widest
                   : std::clamp<std::size_t>(
                         static_cast<std::size_t>(widestRelativeStep * static_cast<double>(line)), 1, widest);
    };
    std::vector<double> places;
    for (std::size_t line = fromZero ? 0 : 1 + stepAt(0) / 2; line + stepAt(line) / 2 <= lines;
         line += stepAt(line))
        places.push_back(static_cast<double>(line));
    return places;
}

/// With no noise, rows in which the outputs rest have no residual at all, and the others would stand out.
bool isOnlyRounding(const Study& study, std::span<const SampleArray> residuals)
{
    // Half a step of its own, and what the fit has made of the others.
    constexpr double mostSteps = 2;
    for (std::size_t output = 0; output < residuals.size(); ++output) {
        const Levels& levels = study.levels[study.recording.inputs.size() + output];
        const auto isLarge = [&](double value) { return std::abs(value) > mostSteps * levels.step; };
        if (levels.jitter > levels.step || levels.hasFewValues() ||
            std::ranges::any_of(residuals[output], isLarge))
            return false;
    }
    return true;
}

/// All that it takes to answer a recording by local models, with any of its segments left out.
struct LocalJob {
    std::shared_ptr<const Recording> recording;
    SpectrumSettings settings;
    bool differenced = false;
    std::vector<Excerpt> gaps;
    std::vector<double> places;
    Cut cut; ///< of the evidence

    [[nodiscard]] RefinedAnswer answer(Study& study, const std::set<std::size_t>& excludedRows) const
    {
        std::vector<Excerpt> leftOut = gaps;
        for (const std::size_t row : excludedRows)
            leftOut.push_back(cut.rows[row]);
        std::ranges::sort(leftOut, {}, [](Excerpt part) { return std::pair(part.run, part.start); });
        const std::vector<Excerpt> pieces = piecesWithout(*recording, leftOut);
        if (narrowestHalfWidth(*recording, pieces) == 0)
            throw InputError(
                "Without the excluded rows, the runs fall into pieces that are too short for local models.",
                {{"Keep all rows", {{"exclude-rows", "none"}}}, switchTo(segmentsMethod, settings)});
        RefinedAnswer made;
        const SamplesOnCard* card =
            differenced || !cardTransforms(cut.length)
                ? nullptr
                : study.cardFor(localEffort(*recording, pieces, places) + effortOfRows(study, cut) +
                                HarmonicsTest::effort(study, cut));
        RunSpectra spectra = transformPieces(study, pieces, differenced, card);
        card = spectra.card ? card : nullptr;
        made.fit = fitLocally(*recording, spectra, places, study.progress);
        if (spectra.forecast)
            made.fit.summary.findings.push_back(unsettled(*spectra.forecast));
        const std::vector<SampleArray> residuals = samplesOfResidual(*recording, std::move(spectra));
        for (const double place : places)
            made.axis.push_back(place * recording->rate / static_cast<double>(recording->samples));
        makeEvidence(study, card, residuals, made);
        if (isOnlyRounding(study, residuals))
            made.rows.findings.push_back(
                {FindingKind::BelowPrecision, Severity::Note, "The residual is only rounding.",
                 "It stays within two steps of the converter, so no stretch can be an outlier."});
        if (!differenced)
            findChange(study, pieces, places, residuals, cut.rows, made.fit.summary.findings);
        if (excludedRows.empty() && !differenced)
            HarmonicsTest(study, cut, card).judge(made.rows, made.fit.summary.findings);
        return made;
    }

    /// Segments of A X plus the residual.
    void makeEvidence(const Study& study, const SamplesOnCard* card, std::span<const SampleArray> residuals,
                      RefinedAnswer& made) const
    {
        made.rows = makeSpectra(study, cut.rows.size(), cut.length / 2 + 1, card);
        for (std::size_t line = 0; line < made.rows.shape.pages; ++line)
            made.rows.axis[line] =
                static_cast<double>(line) * recording->rate / static_cast<double>(cut.length);
        for (const Excerpt& row : cut.rows)
            made.rows.rowOrigins.push_back(recording->stretchOf(row));
        if (card != nullptr) {
            std::vector<SampleArray> channels = card->channels;
            std::ranges::copy(residuals, channels.begin() + std::ssize(recording->inputs));
            const CardSpectra spectra(study, card->queue, channels, cut, Detrend::Mean);
            spectra.addAnswer(made.fit.x, pagesOfLines(made));
            spectra.handTo(made.rows);
        } else {
            transformColumns(*recording, cut, Detrend::Mean, seriesColumns(*recording, made.rows, residuals),
                             study.progress);
            addAnswerToRows(made);
        }
        describeEvidence(made);
    }

    [[nodiscard]] Finding unsettled(const Forecast& forecast) const
    {
        const std::string& name = recording->outputs[forecast.output].channel.name;
        return {.kind = FindingKind::Unsettled,
                .headline = fmt::format("'{}' has not settled.", name),
                .message = fmt::format(
                    "It still moves at the end, and is taken to go on {}. The lowest lines rest on that "
                    "forecast, which is unsure by {}. Record for longer.",
                    forecast.levelsOff ? "until it levels off" : "without a known end, so 0 Hz has no answer",
                    asPercent(forecast.doubt)),
                .evidence = {.channels = {name}},
                .effect = forecast.doubt};
    }
};

std::string nameOfSignal(Study& study, bool differenced)
{
    // More levels are as broad in frequency as any noise.
    constexpr std::size_t mostLevels = 64;
    const Excerpt first = study.recording.wholeRun(0);
    if (differenced)
        return study.levelChanges() == 0U ? "Ramp" : counted(study.levelChanges().value(), "step");
    if (!study.hits().empty())
        return "Hammer";
    if (study.toneMotion() != ToneMotion::None)
        return "Sweep";
    if (study.periods())
        return nameOfPeriod(study.recording, study.drives.front(), study.periods()->whole.back());
    if (followsRamp(study.recording, study.drives, first))
        return "Ramp";
    if (const std::size_t holds = findHolds(study.recording, study.drives, first).size();
        holds > 1 && holds < mostLevels)
        return "Changing levels";
    return !study.drives.empty() && pausesOften(study.recording, study.drives.front(), first)
               ? "Bursts"
               : "Broadband signal";
}

Estimate makeLocalModels(Study& study, bool differenced)
{
    if (const std::string why = whyNotLocal(study); !why.empty())
        throw MethodUnsuited(why);
    const Recording& recording = study.recording;
    const Segmentation plan = planSegments(recording.size(), {});
    LocalJob job{study.shared,
                 study.settings,
                 differenced,
                 findGaps(study),
                 placesOfPages(study, differenced),
                 {plan.length, segmentsOf(recording.size(), plan), Window::Hann}};
    std::erase_if(job.cut.rows, [&](Excerpt row) { return touchesAny(row, job.gaps); });
    if (job.cut.rows.empty())
        throw MethodUnsuited("Samples are missing too often for local models.");
    requireMemory(study, job.cut.rows.size(), plan.pages,
                  recording.runs * recording.samples * sizeof(double));

    Estimate made{.settings = study.settings};
    RefinedAnswer whole;
    std::string signal;
    sideBySide([&] { whole = job.answer(study, {}); }, [&] { signal = nameOfSignal(study, differenced); });
    made.batch = refinedBatch(std::move(whole),
                              [job, memory = study.memory, card = study.card](
                                  const std::set<std::size_t>& excludedRows, const Progress& progress) {
                                  Study afresh(job.recording, job.settings, memory, progress);
                                  afresh.card = card;
                                  return job.answer(afresh, excludedRows);
                              });
    if (!job.gaps.empty())
        made.batch.findings.push_back(gapsLeftOut(recording, job.gaps));
    made.provenance.rows = Subject::Lines;
    made.provenance.recognised = fmt::format(
        "{}, {} of {}{:.4g} s", signal, counted(recording.runs, "whole run"),
        recording.lengths.empty() ? "" : "up to ", static_cast<double>(recording.samples) / recording.rate);
    const std::vector<double>& axis = made.batch.axis;
    made.notes.push_back(fmt::format(
        "Each of {} lines, {}{:.6g} Hz apart, comes from a model fitted to its neighbours. The rows are {} "
        "of {} samples, "
        "which show where the residual lies.",
        grouped(axis.size()),
        job.places[1] - job.places[0] < job.places.back() - job.places[axis.size() - 2] ? "up to " : "",
        axis.back() - axis[axis.size() - 2], counted(job.cut.rows.size(), "segment"), grouped(plan.length)));
    return made;
}

std::string whySteps(Study& study)
{
    return study.settings.givesCut() || !study.levelChanges() || !whyNotLocal(study).empty()
               ? ""
               : "The drive ends at another level than it starts, and only its changes have the ratio X.";
}

Estimate makeSteps(Study& study)
{
    if (!study.levelChanges())
        throw MethodUnsuited(
            "The test signal is no step: it does not come to rest at another level than it starts from.");
    return makeLocalModels(study, true);
}

std::string whyLocal(Study& study)
{
    return study.settings.givesCut() || !whyNotLocal(study).empty()
               ? ""
               : "Local models take each run as a whole.";
}

} // namespace

const Method stepsMethod{"steps", "the changes of a step test", whySteps, makeSteps};
const Method localMethod{"local", "the local method", whyLocal,
                         [](Study& study) { return makeLocalModels(study, false); }};

} // namespace pagefit
