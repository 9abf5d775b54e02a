#pragma once

#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {

/// exp(-s delay) N(s) / D(s), for curves with one input. Terms give each pole a zero, and their sum loses a
/// deep stop band to rounding. A numerator that has only some powers of s does neither.
struct Ratio {
    Vector denominator;        ///< by rising powers, with 1 last
    std::vector<Index> powers; ///< that the numerators have
    bool fitsDelay = false;
    double delay = 0;
    Matrix numerators = {};  ///< a column for each output
    double level = INFINITY; ///< the mean of |residual / standard error|²

    [[nodiscard]] Index order() const { return denominator.size() - 1; }
    /// The denominator's, then the delay.
    [[nodiscard]] Index sharedUnknowns() const { return order() + (fitsDelay ? 1 : 0); }
    /// With imag >= 0. None where they cannot be found.
    [[nodiscard]] std::vector<Complex> poles() const;
};

/// Steps of Sanathanan and Koerner, for which the start only has to weigh the lines sensibly.
[[nodiscard]] Ratio roughRatio(const Curves& curves, Ratio start);
/// Steps of Gauss and Newton.
[[nodiscard]] Ratio polishedRatio(const Curves& curves, Ratio start);

/// A square root of the shared unknowns' covariance, for residuals of one standard error.
[[nodiscard]] Matrix spreadOf(const Curves& curves, const Ratio& ratio);
/// How a pole moves with each shared unknown.
[[nodiscard]] ComplexVector slopesOf(const Ratio& ratio, Complex pole);

/// The partial fractions of a ratio for the flattened curves. Each pole gets a term for each of `directions`,
/// which are orthonormal columns over the inputs.
[[nodiscard]] TermFit asTerms(const Curves& curves, const Ratio& ratio, const Matrix& directions,
                              const Rules& rules);

} // namespace pagefit::modal
