#pragma once

#include "compute/base/progress.h"
#include "compute/modal/model_options.h"
#include "compute/response/response.h"

/// A model in which all entries of X share their poles. docs/modes.md has the method.
///
///     X(s) = exp(-s delay) (sum of residue / (s - pole), with conjugates, + constant)
namespace pagefit {

/// A pair of poles, or a real one, with a residue of rank one. A pole that has several shapes is a mode for
/// each. A 95% interval is ± 1.96 standard errors.
struct Mode {
    enum class Role : std::uint8_t {
        Physical,
        BeyondBand, ///< it stands for a rigid body, or for modes outside the lines that were fitted
        Delay,      ///< for a delay that the model was not to have
        Ripple,     ///< for an error of the calibration, or the distortion of another mode's peak
        OneLine,    ///< for hum, or a speed of rotation
    };

    Complex pole;         ///< in rad/s, with imag >= 0
    double frequency = 0; ///< |pole| / 2π
    double damping = 0;   ///< a ratio; negative if unstable, and ±1 for a real pole
    double frequencyError = 0;
    double dampingError = 0;
    /// The standard deviation of the frequency from point to point, where a roving sensor moved it; else 0.
    double scatter = 0;
    bool inBand = true; ///< whether the frequency lies among the lines that were fitted
    Role role = Role::Physical;

    std::vector<Complex> shape;         ///< over the outputs; the greatest is 1
    std::vector<Complex> participation; ///< over the inputs
    /// The standard errors of those values. That of a common factor is in only one of the two lists.
    std::vector<double> shapeError;
    std::vector<double> participationError;

    [[nodiscard]] bool isReal() const { return pole.imag() == 0; }
    /// Otherwise it only serves the fit, and is stable.
    [[nodiscard]] bool isPhysical() const { return role == Role::Physical; }
    /// participation shapeᵀ: inputs x outputs, like a line of X.
    [[nodiscard]] std::vector<Complex> residue() const;
    /// What it stands for unless it is physical, "unstable", "damping uncertain", or nothing.
    [[nodiscard]] std::string remark() const;
};

/// Real and column-major. C (sI - A)⁻¹ B + D is outputs x inputs: the transpose of X, without the delay.
struct StateSpace {
    std::size_t states = 0; ///< the model's order; with no pole, one idle state
    std::vector<double> a;
    std::vector<double> b;
    std::vector<double> c;
    std::vector<double> d;
};

struct Model {
    std::vector<Mode> modes; ///< by frequency, and without the decay that a window added
    std::size_t order = 0;
    double delay = 0; ///< in seconds
    double delayError = 0;
    std::vector<double> constant; ///< inputs x outputs
    StateSpace stateSpace;

    // These are laid out as the response's x.
    std::vector<Complex> x; ///< the model on every line
    /// The same as it was measured, with a window's decay and each point's own poles: draw this over the
    /// data.
    std::vector<Complex> fitted;
    /// |data - fitted| in standard errors, or without `hasNoise` in shares of |data|. NaN where not fitted.
    std::vector<double> misfit;

    bool hasNoise = false; ///< whether the response had standard errors
    double rmsMisfit = 0;
    Band band;             ///< the first and last of the fitted lines
    std::size_t lines = 0; ///< how many those are
    /// Gravest first. Pages in their evidence are lines of the response.
    std::vector<Finding> findings;

    /// All entries at any frequencies, laid out as a response's x.
    [[nodiscard]] std::vector<Complex> at(std::span<const double> hertz, double addedDecay = 0) const;
    /// For ModelOptions::poles, in the order of `modes`: erase one, or add one, and fit again.
    [[nodiscard]] std::vector<PoleGuess> poles() const;
};

/// Throws InputError for a response with too few usable lines, too many values or no phase, and Cancelled.
[[nodiscard]] Model fitModel(const Response& response, const ModelOptions& options = {},
                             const Progress& progress = {});

} // namespace pagefit
