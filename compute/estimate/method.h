#pragma once

#include "compute/base/errors.h"
#include "compute/base/progress.h"
#include "compute/estimate/settings.h"
#include "compute/estimate/signals/hits.h"
#include "compute/estimate/signals/holds.h"
#include "compute/estimate/signals/periods.h"
#include "compute/estimate/signals/steps.h"
#include "compute/pages/provenance.h"
#include "compute/solve/gpu.h"

namespace pagefit {

/// Pages that were made from a recording.
struct Estimate {
    Batch batch;
    Provenance provenance;          ///< estimate() hands it to the batch
    std::vector<std::string> notes; ///< sentences on what was decided
    SpectrumSettings settings;      ///< that give these pages again
    bool mayHoldTransient = false;  ///< too few periods to see the response settle
};

/// What a method would cost, roughly.
struct Effort {
    double coreSeconds = 0; ///< on the host
    double work = 0;        ///< multiply-adds that would take a card as long, at its peak
    double workOfWarp = 0;  ///< the most that one warp would have to do by itself
    std::size_t bytes = 0;  ///< on the card, beside the samples

    [[nodiscard]] Effort operator+(const Effort& more) const
    {
        return {coreSeconds + more.coreSeconds, work + more.work, std::max(workOfWarp, more.workOfWarp),
                bytes + more.bytes};
    }
};

struct SamplesOnCard {
    std::shared_ptr<CardQueue> queue;
    std::vector<SampleArray> channels; ///< as in Recording::channels()
};

/// A recording on its way to pages. It recognises the test signal once, and only as far as it is asked.
/// Much of that takes one core, and so goes on beside other work, but only one thread may ask for the signal.
class Study {
public:
    Study(std::shared_ptr<const Recording> samples, const SpectrumSettings& asked, std::size_t bytes,
          const Progress& watcher);
    Study(const Study&) = delete;
    Study& operator=(const Study&) = delete;

    const std::shared_ptr<const Recording> shared; ///< for pages that come back to the samples
    const Recording& recording;
    Study* unmended = nullptr; ///< where `recording` is mended, that of the samples as they came
    CardChoice card;           ///< for samples that lie on the host
    const SpectrumSettings& settings;
    const std::size_t memory; ///< bytes that samples and spectra may take
    const Progress& progress;
    std::vector<Levels> levels; ///< as in Recording::channels()
    std::vector<Drive> drives;  ///< those that are not constant

    /// Whether the method may leave out or mend what would spoil X. One that the user named or cut may not.
    [[nodiscard]] bool mayMend() const
    {
        return (settings.method == "auto" || !settings.reason.empty()) && !settings.givesCut();
    }

    /// For each output, the variance that its converter's rounding adds to a sum of so many samples.
    [[nodiscard]] std::vector<double> roundingOver(std::size_t samples) const;

    /// Null where the host should do this work, or the card cannot. It may start the card.
    [[nodiscard]] const SamplesOnCard* cardFor(const Effort& effort);

    [[nodiscard]] const std::vector<Hit>& hits();
    [[nodiscard]] const std::vector<SineStep>& steps();
    [[nodiscard]] ToneMotion toneMotion();
    /// How often the drive changes its level, if it ends at another than it starts.
    [[nodiscard]] std::optional<std::size_t> levelChanges();
    /// Within the runs or, failing that, a run each.
    [[nodiscard]] const std::optional<Periods>& periods();

private:
    SamplesOnCard m_onCard;
    Glimpses m_glimpses; ///< of the drives
    std::optional<std::vector<Hit>> m_hits;
    std::optional<std::vector<SineStep>> m_steps;
    std::optional<std::optional<std::size_t>> m_levelChanges;
    std::optional<ToneMotion> m_toneMotion;
    std::optional<std::optional<Periods>> m_periods;
};

/// The method cannot serve this recording. estimateRecording() adds one that can.
class MethodUnsuited : public InputError {
public:
    using InputError::InputError;
};

/// One line of the table of methods.
struct Method {
    std::string_view name;
    std::string_view title; ///< to follow "Use": "whole periods"
    /// Why "auto" should take it, as a sentence; empty where it should not.
    std::string (*suits)(Study& study);
    Estimate (*make)(Study& study);
};

/// Makes the method run in place of the one that made these pages.
[[nodiscard]] Remedy switchTo(const Method& method, const SpectrumSettings& settings);

extern const Method impactsMethod;
extern const Method sinesMethod;
extern const Method periodsMethod;
extern const Method stepsMethod;
extern const Method localMethod;
extern const Method segmentsMethod;

} // namespace pagefit
