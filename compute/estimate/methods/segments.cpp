#include "compute/base/side_by_side.h"
#include "compute/base/wording.h"
#include "compute/estimate/card_fft.h"
#include "compute/estimate/card_spectra.h"
#include "compute/estimate/faults/harmonics.h"
#include "compute/estimate/segmentation.h"
#include "compute/estimate/transform.h"
#include "compute/estimate/window.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

void findUnsuitedCut(Study& study, const Cut& cut, std::vector<Finding>& findings)
{
    // Eight lines away, a Hann window leaks under 0.1%.
    constexpr std::size_t periodsForWindow = 8;
    const Recording& recording = study.recording;
    if (const std::vector<Hit>& hits = study.hits(); !hits.empty()) {
        if (cut.length == recording.samples &&
            (cut.window == Window::None || cut.window == Window::Exponential))
            return;
        Finding finding{
            FindingKind::Impact, Severity::Fault, "The segments do not suit hits.",
            fmt::format("The input is {} of a hammer. Segments and their window cut off the response, "
                        "so peaks are far too low. Take a row for each hit.",
                        counted(hits.size(), "hit"))};
        for (const Hit& hit : hits)
            finding.evidence.stretches.push_back(recording.stretchOf({hit.run, hit.onset, hit.width}));
        finding.remedy = switchTo(impactsMethod, study.settings);
        findings.push_back(std::move(finding));
    } else if (const std::optional<Periods>& periods = study.periods()) {
        const bool whole = cut.length % periods->length == 0;
        // A window keeps lines apart that lie far enough from each other.
        if (cut.window == Window::None ? whole : cut.length >= periodsForWindow * periods->length)
            return;
        findings.push_back(
            {FindingKind::Periodic,
             whole ? Severity::Caution : Severity::Fault,
             "The segments do not suit a signal that repeats.",
             fmt::format("The test signal repeats every {:.6g} s ({} samples), and {}. Lines leak into each "
                         "other, so peaks are too low and the bands are wrong. Take whole periods.",
                         static_cast<double>(periods->length) / recording.rate, grouped(periods->length),
                         whole ? "needs no window" : "the segments cut across it"),
             {.stretches = {recording.stretchOf(periods->whole.front())}},
             switchTo(periodsMethod, study.settings)});
    } else if (study.toneMotion() != ToneMotion::None &&
               !(cut.length == recording.samples && cut.window == Window::None)) {
        const bool steps = study.toneMotion() == ToneMotion::Steps;
        findings.push_back(
            {FindingKind::Sweep,
             Severity::Fault,
             "The segments do not suit a sine that moves.",
             fmt::format(
                 "The test signal is a {} sine, so a few segments carry each line. They smear its peaks, and "
                 "their bands are too narrow. {}.",
                 steps ? "stepped" : "swept",
                 steps ? "Fit each step by itself" : "Use the local method, which takes the run as a whole"),
             {},
             switchTo(steps ? sinesMethod : localMethod, study.settings)});
    }
}

Estimate makeSegments(Study& study)
{
    const Recording& recording = study.recording;
    const SpectrumSettings& settings = study.settings;
    const Segmentation plan = planSegments(recording.size(), settings);
    const Cut cut{plan.length, segmentsOf(recording.size(), plan), settings.window.value_or(Window::Hann)};
    const SamplesOnCard* const card =
        cardTransforms(cut.length)
            ? study.cardFor(effortOfRows(study, cut) + HarmonicsTest::effort(study, cut))
            : nullptr;
    Estimate made;
    std::vector<Finding> unsuited;
    std::optional<HarmonicsTest> harmonics;
    double widening = 1;
    sideBySide(
        [&] {
            sideBySide([&] { made = transformRows(study, cut, card); },
                       [&] {
                           harmonics.emplace(study, cut, card);
                           widening =
                               overlapWidening(windowValues(cut.window, cut.length), plan.hop, plan.perRun);
                       });
        },
        [&] { findUnsuitedCut(study, cut, unsuited); });
    made.batch.errorWidening = widening;
    if (!study.mayMend()) {
        made.settings.segment = plan.length;
        made.settings.overlap = settings.overlap.value_or(defaultOverlap);
        made.settings.window = cut.window;
    }

    made.provenance.recognised =
        fmt::format("{} of {:.4g} s", counted(plan.rows, "segment"), 1 / plan.resolution);
    const double overlap =
        100 * static_cast<double>(plan.length - plan.hop) / static_cast<double>(plan.length);
    made.notes.insert(
        made.notes.begin(),
        fmt::format("{} of {} samples{}, with {}.", counted(plan.rows, "segment"), grouped(plan.length),
                    settings.segment ? "" : " (chosen to leave enough rows)",
                    plan.perRun == 1 || overlap == 0 ? "no overlap"
                                                     : fmt::format("{:.3g}% overlap", overlap)));
    if (plan.leftOver > 0)
        made.notes.push_back(fmt::format("The last {} samples{} fill no segment and are left out.",
                                         plan.leftOver, recording.runs > 1 ? " of the runs together" : ""));
    std::ranges::move(unsuited, std::back_inserter(made.batch.findings));
    if (made.batch.findings.empty() && !study.periods())
        harmonics->judge(made.batch, made.batch.findings);
    return made;
}

} // namespace

const Method segmentsMethod{"segments", "segments",
                            [](Study& /*study*/) -> std::string { return "The test signal is like noise."; },
                            makeSegments};

} // namespace pagefit
