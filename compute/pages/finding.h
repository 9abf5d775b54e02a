#pragma once

#include "compute/base/remedy.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace pagefit {

/// One row of one page.
struct Cell {
    std::size_t page = 0;
    std::size_t row = 0;

    bool operator==(const Cell&) const = default;
};

/// A stretch of one run of a recording.
struct Stretch {
    std::size_t run = 0;
    double startSeconds = 0;
    double endSeconds = 0;

    bool operator==(const Stretch&) const = default;
};

/// Where a finding can be seen. Any part may be empty.
struct Evidence {
    std::vector<std::size_t> pages = {};
    std::vector<std::size_t> rows = {};
    std::vector<Cell> cells = {};           ///< that the outlier search scored, worst first
    std::vector<std::string> channels = {}; ///< by name
    std::vector<Stretch> stretches = {};

    [[nodiscard]] bool empty() const
    {
        return pages.empty() && rows.empty() && cells.empty() && channels.empty() && stretches.empty();
    }
};

/// The three questions of a verdict: was it computed correctly, do the data fit, was it measured soundly?
enum class Topic : std::uint8_t { Computation, Fit, Measurement };

enum class Severity : std::uint8_t {
    Note,    ///< nothing is wrong
    Caution, ///< a part of X, or its bands, may be off
    Fault,   ///< X is wrong
};

/// Sensors are calibrated to about 1%, so what moves X by less is of no concern.
inline constexpr double negligibleEffect = 0.01;

/// Each has a line in the table of finding.cpp.
// clang-format off
enum class FindingKind : std::uint8_t {
    // Of the input
    InputChanged, MaybeOneA, DoubtfulRate,
    // Of a modal test
    UnmergedPoints, UnusedPoint, FlippedDirection, NoDrivingPoint, NotReciprocal, MissingNodes, LocalAxes,
    // Of the computation
    Failed, FewDigits, EstimatorUndefined,
    // Of the measurement
    NonFiniteRow, NonFinite, DeadChannel, Clipping, HeldChannel, Impact, DoubleHit, AddedDamping, StartUp,
    Unsettled, Periodic, Sweep,
    RepeatedInput, Groups, Drift, Delay, InputTone, Leakage, Distortion, UnequalNoise, Feedback, WeakReference,
    // Of a rotor and a loop
    Rotation, MisplacedReference, LoopBeyondBand,
    // Of the fit
    NoFreedom, NoRelation, RankDeficient, BelowPrecision, CorrelatedInputs, DominantRow, WideBands, NoBands,
    // Of the outlier search
    Suspect, IsolatedOutliers, NoisyPages, TooFewRows, FewRowsCarrySignal, ResidualGrows, PagesNotJudged,
    // Of a model
    WidenedPeaks, OneLinePoles, ModelMisfit, DoubtfulPoles, UnstablePoles, NoNoiseLevel, AddedDecay,
    EmptyEntries, Conjugated, PolesForDelay, MovingPoles, NegativeDelay,
};
// clang-format on

/// What is being judged: pages as they came, pages by the rows that a method cut, or a model.
enum class Subject : std::uint8_t {
    ReadyPages,
    Segments, ///< or whole periods
    Hits,
    Blocks,    ///< of one step of a sine, and so of another stretch on each page
    Lines,     ///< the answer of local models to whole runs
    Stretches, ///< the segments that serve such an answer as evidence: they hold its residual, and no leakage
    Models,
};

/// Stable, for scripts: "no-relation".
[[nodiscard]] std::string_view codeOf(FindingKind kind);
[[nodiscard]] std::optional<FindingKind> findingKindNamed(std::string_view code);
[[nodiscard]] bool appliesTo(FindingKind kind, Subject subject);

/// Something that the user should know about an answer. Its texts may hold names from the user's file.
struct Finding {
    FindingKind kind = {};
    Severity severity = Severity::Caution;
    std::string headline; ///< a few words, with a full stop
    std::string message;  ///< what was seen and where, what it does to the answer, and what to do
    Evidence evidence = {};
    std::optional<Remedy> remedy = {}; ///< none where only a new measurement helps
    bool standsOut = false;            ///< too pronounced for the effect of any but a graver finding
    /// The known effect of another finding. Scripts get it, and people are spared it.
    bool folded = false;
    /// The share by which it moves X, where that can be told. diagnose() then derives the severity from it.
    std::optional<double> effect = {};

    [[nodiscard]] Topic topic() const;
    /// False for what scripts read from a count or a list of its own, and not among the warnings.
    [[nodiscard]] bool isWarning() const;
};

/// Puts the gravest first, and folds each that another explains which is at least as grave.
void foldFindings(std::vector<Finding>& findings);

} // namespace pagefit
