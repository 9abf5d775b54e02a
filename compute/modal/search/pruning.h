#pragma once

#include "compute/modal/fitting/polish.h"

namespace pagefit::modal {

/// In a larger model, a spare pole beyond the band does no harm that is worth a trial.
inline constexpr Index smallOrder = 36;

/// Drops, many at once, the terms that do not pay their price even if no pole moves to make up for them. Then
/// it drops the least missed ones until the order is within the limit.
[[nodiscard]] TermFit withoutIdleTerms(const Curves& curves, TermFit fit, const Rules& rules);

/// Tries the fit without each term that is in doubt, with the poles around it free to move.
[[nodiscard]] TermFit pruned(const Curves& curves, TermFit fit, const Rules& rules);

/// Distortion bends a peak so that several poles of one shape fit it better than one. This leaves one for
/// each such peak. With few entries all shapes are alike, and two poles of like width that leave only noise
/// stay.
[[nodiscard]] TermFit withWholePeaks(const Curves& curves, TermFit fit, const Rules& rules);

/// The real pole that is most like a pair.
[[nodiscard]] Term realLike(const Term& pair, const Rules& rules);

/// How long a fit is polished while its terms may still change.
[[nodiscard]] Patience searchPatience(const Curves& curves, int steps);

} // namespace pagefit::modal
