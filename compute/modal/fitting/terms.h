#pragma once

#include "compute/modal/fitting/curves.h"

namespace pagefit::modal {

/// shape participationᵀ / (s - pole), plus its conjugate. The shapes follow from the rest by least squares.
struct Term {
    Complex pole;                ///< with imag >= 0
    ComplexVector participation; ///< over the inputs, of length 1; real if the pole is
    bool held = false;           ///< it is neither moved nor deleted

    [[nodiscard]] bool isReal() const { return pole.imag() == 0; }
    [[nodiscard]] Index order() const { return isReal() ? 1 : 2; }
    /// It shows as a peak, which neither a delay nor a calibration makes. At a damping of 5% the peak is ten
    /// times the static value.
    [[nodiscard]] bool isSharp() const { return std::abs(pole.real()) < 0.05 * pole.imag(); }
};
using Terms = std::vector<Term>;

[[nodiscard]] Index orderOf(const Terms& terms);

/// Whether it is a sharp term within the band, or a broad one there.
[[nodiscard]] inline bool isPeak(const Curves& curves, const Term& term)
{
    return term.isSharp() && curves.holds(term.pole);
}
[[nodiscard]] inline bool isBroad(const Curves& curves, const Term& term)
{
    return !term.isSharp() && curves.holds(term.pole);
}
/// The order of those broad ones.
[[nodiscard]] Index broadOrderOf(const Curves& curves, const Terms& terms);

/// The squared cosine of the angle between the curves of two poles, whichever their sides.
[[nodiscard]] double overlapOf(const Curves& curves, Complex first, Complex second);

/// Two poles that overlap so much lie within each other's half-power points.
inline constexpr double samePeak = 0.5;

/// The term whose curve is most like a pole's, or -1 if none is much like it.
[[nodiscard]] Index termLike(const Curves& curves, const Terms& terms, Complex pole);

/// Two vectors whose modal assurance criterion is above this are commonly taken for one.
inline constexpr double sameShape = 0.9;

/// Whether a resonance in the band and another term make a single peak, which all inputs see alike.
[[nodiscard]] bool shareAPeak(const Curves& curves, const Term& resonance, const Term& other);

/// The functions that a term's residue multiplies, as columns. With e = 1 / (s - pole) and f its twin at the
/// conjugate pole, each term has e + f and j (e - f), for the real and the imaginary part. Then follow 1 and
/// 0, for the constant, and with `slopes` the derivatives of the first ones by their poles.
[[nodiscard]] ComplexMatrix basisOf(std::span<const double> omega, const Terms& terms, bool slopes);

/// What a fit may do.
struct Rules {
    enum class Unstable : std::uint8_t {
        None,
        Kept, ///< only those that are so already
        Any,
    };
    Unstable unstable = Unstable::None;
    bool fitsDelay = false;
    double leastDelay = -INFINITY;
    double axis = 0; ///< the real part that divides stable from unstable: a window moves it to the left
    Index maxOrder = 0;
    Index mostOnAPeak = 2; ///< no term is added to a peak that so many share

    [[nodiscard]] bool isUnstable(const Term& term) const { return term.pole.real() > axis; }
};

[[nodiscard]] Index unstableAmong(const Terms& terms, const Rules& rules);

/// Further out a pole is all but a constant, and a pair of them can no longer be told from rounding.
inline constexpr double farthestPole = 30;

/// The greatest real part of a stable pole. It is as good as undamped, and its state still decays.
[[nodiscard]] double stableLimit(const Curves& curves, Complex pole, const Rules& rules);

/// The terms after a step of Gauss and Newton: a column for each term, with the move of its pole and then
/// those of its participation. Poles that are close move together, as the eigenvalues of one matrix. So two
/// real ones can become a pair, and the shapes of a repeated mode can turn.
[[nodiscard]] Terms moved(const Curves& curves, const Terms& terms, const ComplexMatrix& step,
                          const Rules& rules);

} // namespace pagefit::modal
