#pragma once

#include "compute/modal/fitting/polish.h"

/// What a term must gain to be kept: the Bayesian information criterion, on the values that are independent.
namespace pagefit::modal {

/// So many outputs show a term as well as any number do, once they are the leading mixtures of all.
inline constexpr Index leadingOutputs = 32;

/// An error of calibration, as a share of the response, that is no evidence of any pole.
inline constexpr double calibrationShare = 0.01;

/// A term that is more of the response than this is not such an error.
inline constexpr double beyondCalibration = 3 * calibrationShare;

/// A broad pole that is less of the response than this hardly bends it.
inline constexpr double leastBroadShare = 0.15;

[[nodiscard]] double priceOfUnknown(const Curves& curves);
[[nodiscard]] double priceOf(const Curves& curves, const Term& term);
/// The deviance and all prices. Less is better.
[[nodiscard]] double scoreOf(const Curves& curves, const TermFit& fit);

/// By how much one fit's misfit is over twice another's and twice the noise, as a cost. Without `other` the
/// noise alone counts. Chance adds nothing to it, however many lines there are.
[[nodiscard]] double excessOf(const Curves& curves, const TermFit& fit, const TermFit* other = nullptr);

/// Whether that excess over the noise is worth a pole.
[[nodiscard]] bool misfits(const Curves& curves, const TermFit& fit);

/// The mean squares of the weighted residual near a term's pole.
struct NoiseNear {
    double along = 1; ///< of each line's part that has the pattern of the term's residue
    double all = 1;
    double onPeak = 1; ///< what `along` comes to on the lines that move the pole
    double values = 0; ///< independent ones in `along`

    /// A force that was not measured shakes all entries alike, and so many of them then count as one.
    [[nodiscard]] double sharedEntries() const { return along > all ? along / all : 1; }
};
[[nodiscard]] NoiseNear noiseNear(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual,
                                  Index term);

/// Whether two terms make one peak with one shape.
[[nodiscard]] bool arePartsOfOne(const Curves& curves, const TermFit& fit, Index a, Index b);

/// The share of a term's energy that another could take over, by a change of its shape or its participation.
[[nodiscard]] double shareTakenOver(const Curves& curves, const TermFit& fit, Index term, Index other);

/// The greatest share that a term has in any output around its pole.
[[nodiscard]] double prominenceOf(const Curves& curves, const TermFit& fit, Index term);

} // namespace pagefit::modal
