#include "compute/pages/finding.h"

#include <algorithm>

namespace pagefit {
namespace {

constexpr unsigned bitOf(Subject subject)
{
    return 1U << static_cast<unsigned>(subject);
}

enum class FindingRole : std::uint8_t {
    Listed, ///< scripts read it from a count or a list of its own
    Warning,
    RootCause, ///< a warning after which the residuals tell nothing more: it explains what they show later on
};

struct FindingEntry {
    FindingKind kind;
    std::string_view code;
    Topic topic;
    unsigned subjects;
    FindingRole role = FindingRole::Warning;
    std::vector<FindingKind> explains = {};
};

/// Causes stand before their effects.
const std::vector<FindingEntry>& findingTable()
{
    using enum FindingKind;
    using enum FindingRole;
    using Topic::Computation, Topic::Measurement;
    constexpr unsigned readyPages = bitOf(Subject::ReadyPages);
    constexpr unsigned segments = bitOf(Subject::Segments);
    constexpr unsigned hits = bitOf(Subject::Hits);
    constexpr unsigned lines = bitOf(Subject::Lines);
    constexpr unsigned models = bitOf(Subject::Models);
    constexpr unsigned recordings = segments | hits | bitOf(Subject::Blocks) | lines;
    constexpr unsigned stretches = bitOf(Subject::Stretches);
    constexpr unsigned experiments = readyPages | segments | hits | bitOf(Subject::Blocks);
    constexpr unsigned fits = readyPages | recordings;
    // clang-format off
    static const std::vector<FindingEntry> table{
        {InputChanged, "input-changed", Measurement, fits | models},
        {MaybeOneA, "maybe-one-a", Topic::Fit, readyPages},
        {DoubtfulRate, "doubtful-rate", Measurement, recordings},
        {UnmergedPoints, "unmerged-points", Measurement, recordings, RootCause, {Suspect, CorrelatedInputs, DominantRow}},
        {UnusedPoint, "unused-point", Measurement, fits},
        {FlippedDirection, "flipped-direction", Measurement, fits},
        {NoDrivingPoint, "no-driving-point", Measurement, fits},
        {NotReciprocal, "not-reciprocal", Measurement, fits},
        {MissingNodes, "missing-nodes", Measurement, models},
        {LocalAxes, "local-axes", Measurement, models},
        {Failed, "failed", Computation, fits, Listed},
        {FewDigits, "few-digits", Computation, fits, Listed},
        {EstimatorUndefined, "estimator-undefined", Computation, fits},
        {NonFiniteRow, "non-finite-row", Measurement, fits, Warning, {NonFinite}},
        {NonFinite, "non-finite", Topic::Fit, fits, Listed},
        {DeadChannel, "dead-channel", Measurement, fits, Warning, {NoRelation, CorrelatedInputs, DominantRow, WideBands}},
        {Clipping, "clipping", Measurement, recordings, Warning, {Distortion, UnequalNoise, Feedback}},
        {HeldChannel, "held-channel", Measurement, recordings, RootCause},
        {Impact, "impact", Measurement, recordings, RootCause, {CorrelatedInputs, DominantRow}},
        {DoubleHit, "double-hit", Measurement, hits},
        {AddedDamping, "added-damping", Measurement, recordings},
        {StartUp, "start-up", Measurement, segments, Listed},
        {Unsettled, "unsettled", Measurement, lines, Warning, {Distortion, Feedback}},
        {Periodic, "periodic", Measurement, segments, RootCause, {CorrelatedInputs, DominantRow}},
        {Sweep, "sweep", Measurement, readyPages | segments, RootCause,
         {Sweep, CorrelatedInputs, DominantRow}},
        {RepeatedInput, "repeated-input", Measurement, experiments, RootCause, {CorrelatedInputs, DominantRow}},
        {Groups, "groups", Measurement, experiments | stretches, RootCause, {Groups, Suspect}},
        {Drift, "drift", Measurement, experiments | stretches, RootCause, {Drift}},
        {Delay, "delay", Measurement, segments, RootCause},
        {InputTone, "input-tone", Measurement, readyPages | segments | hits | stretches},
        {Leakage, "leakage", Measurement, segments, Warning, {NoisyPages}},
        {Distortion, "distortion", Measurement, readyPages | segments, Warning,
         {Leakage, UnequalNoise, Suspect, IsolatedOutliers}},
        {UnequalNoise, "unequal-noise", Measurement, experiments, Warning, {Feedback, Suspect, IsolatedOutliers, ResidualGrows, FewRowsCarrySignal}},
        {Feedback, "feedback", Measurement, segments | lines, Warning, {InputTone, Distortion}},
        {WeakReference, "weak-reference", Measurement, recordings, Warning, {WideBands}},
        {Rotation, "rotation", Measurement, recordings, Listed},
        {MisplacedReference, "misplaced-reference", Measurement, fits},
        {LoopBeyondBand, "loop-beyond-band", Measurement, fits, Listed},
        {NoFreedom, "no-freedom", Topic::Fit, fits, Warning, {TooFewRows}},
        {NoRelation, "no-relation", Topic::Fit, fits, Warning, {WideBands}},
        {RankDeficient, "rank-deficient", Topic::Fit, fits, Listed},
        {BelowPrecision, "below-precision", Measurement, readyPages},
        {CorrelatedInputs, "correlated-inputs", Measurement, fits, Warning, {WideBands}},
        {DominantRow, "dominant-row", Measurement, experiments},
        {WideBands, "wide-bands", Topic::Fit, fits},
        {NoBands, "no-bands", Topic::Fit, fits, Listed},
        {Suspect, "suspect", Topic::Fit, experiments | stretches, Listed},
        {IsolatedOutliers, "isolated-outliers", Topic::Fit, experiments | stretches, Listed},
        {NoisyPages, "noisy-pages", Topic::Fit, readyPages | segments | hits | stretches, Listed},
        {TooFewRows, "too-few-rows", Topic::Fit, experiments | stretches},
        {FewRowsCarrySignal, "few-rows-carry-signal", Topic::Fit, experiments | stretches},
        {ResidualGrows, "residual-grows", Topic::Fit, experiments | stretches},
        {PagesNotJudged, "pages-not-judged", Topic::Fit, experiments | stretches},
        {WidenedPeaks, "widened-peaks", Measurement, models},
        {OneLinePoles, "one-line-poles", Topic::Fit, models},
        {ModelMisfit, "model-misfit", Topic::Fit, models},
        {DoubtfulPoles, "doubtful-poles", Topic::Fit, models},
        {UnstablePoles, "unstable-poles", Topic::Fit, models, Listed},
        {NoNoiseLevel, "no-noise-level", Topic::Fit, models, Listed},
        {AddedDecay, "added-decay", Topic::Fit, models, Listed},
        {EmptyEntries, "empty-entries", Topic::Fit, models, Listed},
        {Conjugated, "conjugated", Topic::Fit, models},
        {PolesForDelay, "poles-for-delay", Topic::Fit, models, Listed},
        {MovingPoles, "moving-poles", Topic::Fit, models, Listed},
        {NegativeDelay, "negative-delay", Topic::Fit, models},
    };
    // clang-format on
    return table;
}

const FindingEntry& entryOf(FindingKind kind)
{
    return *std::ranges::find(findingTable(), kind, &FindingEntry::kind);
}

bool explains(FindingKind cause, FindingKind effect)
{
    using enum FindingKind;
    constexpr FindingKind shownByResiduals[] = {
        Sweep,      RepeatedInput,      Groups,        Drift,         Delay,     InputTone,        Leakage,
        Distortion, UnequalNoise,       Feedback,      NoRelation,    WideBands, IsolatedOutliers, NoisyPages,
        TooFewRows, FewRowsCarrySignal, ResidualGrows, PagesNotJudged};
    const FindingEntry& entry = entryOf(cause);
    return std::ranges::count(entry.explains, effect) > 0 ||
           (entry.role == FindingRole::RootCause && &entry < &entryOf(effect) &&
            std::ranges::count(shownByResiduals, effect) > 0);
}

/// A fault of one output explains nothing about another. One of an input may explain anything.
bool mayShareChannel(const Finding& cause, const Finding& effect)
{
    const std::vector<std::string>& own = cause.evidence.channels;
    const std::vector<std::string>& other = effect.evidence.channels;
    const bool ofOneOutput = cause.kind == FindingKind::HeldChannel || cause.kind == FindingKind::Groups ||
                             cause.kind == FindingKind::Drift;
    return !ofOneOutput || own.empty() || other.empty() ||
           std::ranges::find_first_of(own, other) != own.end();
}

} // namespace

std::string_view codeOf(FindingKind kind)
{
    return entryOf(kind).code;
}

std::optional<FindingKind> findingKindNamed(std::string_view code)
{
    const auto found = std::ranges::find(findingTable(), code, &FindingEntry::code);
    return found == findingTable().end() ? std::nullopt : std::optional(found->kind);
}

bool appliesTo(FindingKind kind, Subject subject)
{
    return (entryOf(kind).subjects & bitOf(subject)) != 0;
}

Topic Finding::topic() const
{
    return entryOf(kind).topic;
}

bool Finding::isWarning() const
{
    return entryOf(kind).role != FindingRole::Listed;
}

void foldFindings(std::vector<Finding>& findings)
{
    // A bad experiment skews the other tests, so it goes first among its equals.
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
        return std::pair(finding.severity, finding.kind == FindingKind::Suspect);
    });
    for (Finding& effect : findings)
        effect.folded = std::ranges::any_of(findings, [&](const Finding& cause) {
            return (effect.standsOut ? cause.severity > effect.severity
                                     : cause.severity >= effect.severity) &&
                   (cause.kind != effect.kind || &cause < &effect) && explains(cause.kind, effect.kind) &&
                   mayShareChannel(cause, effect);
        });
}

} // namespace pagefit
