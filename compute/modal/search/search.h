#pragma once

#include "compute/modal/fitting/polish.h"

namespace pagefit::modal {

/// With more inputs the search takes the entries singly, and finds the participations afterwards.
inline constexpr Index mostInputsSearched = 6;

/// Whether no model has room for another pair.
[[nodiscard]] bool fillsAModel(const Terms& terms);

/// Adds terms in rounds, and deletes them, for as long as the score falls. A fit that `isSketch` is spared
/// the trials of its doubtful terms, which take most of the time.
[[nodiscard]] TermFit searched(const Curves& curves, Terms start, double delay, const Rules& rules,
                               const std::function<bool(const TermFit&)>& isSketch = {});

/// The last stage, on all entries. It polishes to the end, and adds only what is plain to see.
[[nodiscard]] TermFit finished(const Curves& curves, Terms start, double delay, const Rules& rules,
                               bool mayChange, NormalEquations& normal);

/// The same curves, with the error of a calibration added to their noise.
[[nodiscard]] Curves tolerant(Curves curves);

/// What the system itself is taken to be: the least model that meets the data to within a calibration. It has
/// a delay, asked for or not, where that spares poles. It has unstable poles only where no stable model comes
/// near.
struct Outline {
    Terms terms;
    double delay = 0;
    bool wouldBeUnstable = false; ///< they would fit, and the rules forbid them
    bool looksConjugated = false; ///< each pole that fits in the band is unstable
    bool misses = false;          ///< the data, grossly
};
/// `rules.unstable` says whether unstable poles are allowed at all. The curves are to be tolerant.
[[nodiscard]] Outline outlineOf(const Curves& curves, const Rules& rules);

/// The terms without their delay. The held ones stay, and stable ones join them to stand for it.
[[nodiscard]] Terms withPolesForDelay(const Curves& curves, Terms terms, double delay, Rules rules);

/// For poles that were found with residues of any rank: a term for each shape that pays.
[[nodiscard]] Terms termsAt(const Curves& curves, std::span<const Complex> poles, double delay,
                            const Rules& rules);

/// A term for each pole, with the participation that the data have there. A pole that is listed once gets
/// more terms where the data show more shapes.
[[nodiscard]] TermFit fittedAt(const Curves& curves, std::span<const Complex> poles, double delay,
                               const Rules& rules);

} // namespace pagefit::modal
