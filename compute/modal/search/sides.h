#pragma once

#include "compute/modal/fitting/polish.h"

/// On which side of the axis the poles lie. The curves are to be tolerant of a calibration.
namespace pagefit::modal {

/// Whether `worse` misses the data grossly, on lines where `better`, if there is one, meets them far better.
[[nodiscard]] bool isClearlyWorse(const Curves& curves, const TermFit& worse, const TermFit* better);

/// Whether a term is several times the response around it, so that others take most of it back.
[[nodiscard]] bool isCancelled(const Curves& curves, const TermFit& fit, Index term);
[[nodiscard]] Terms withoutCancelled(const Curves& curves, const TermFit& fit);

/// Whether a pole lies so near the axis that no line tells its damping.
[[nodiscard]] bool isUndamped(const Curves& curves, const Term& term);

/// On few lines, stable poles can stand for an unstable one. They then press against the axis and cancel.
[[nodiscard]] bool isStrained(const Curves& curves, const TermFit& stable);

/// The stable model that a fit has to beat. Enough stable poles come near any curve, so for a fit that
/// meets the data with far fewer, it is one of about that fit's order.
[[nodiscard]] TermFit stableRivalOf(const Curves& curves, const TermFit& fit, const TermFit& stable,
                                    Rules rules);

/// Mirrors each unstable pole for which there is no evidence.
[[nodiscard]] TermFit withoutDoubtfulPoles(const Curves& curves, TermFit fit, const TermFit& stable,
                                           Rules rules);

} // namespace pagefit::modal
