#pragma once

#include "compute/base/progress.h"
#include "compute/modal/model_options.h"
#include "compute/response/response.h"

/// A model in which all entries of X share their poles. docs/modes.md has the method.
///
///     X(s) = exp(-s delay) (sum of residue / (s - pole), with conjugates, + constant)
namespace pagefit {

/// A pair of poles, or a real one. A 95% interval is ± 1.96 standard errors.
struct Mode {
    Complex pole;         ///< in rad/s, with imag >= 0
    double frequency = 0; ///< |pole| / 2π
    double damping = 0;   ///< a ratio; negative if unstable, and ±1 for a real pole
    double frequencyError = 0;
    double dampingError = 0;
    bool inBand = true; ///< otherwise it only stands for what lies beyond the lines that were fitted

    std::vector<Complex> residue;       ///< inputs x outputs, like a line of X
    std::vector<Complex> shape;         ///< over the outputs; the greatest is 1
    std::vector<Complex> participation; ///< over the inputs: residue ≈ participation shapeᵀ
    std::size_t rank = 1;               ///< of the residue. Above 1, that product is only its leading part

    [[nodiscard]] bool isReal() const { return pole.imag() == 0; }
    /// "unstable", "beyond the band", "damping uncertain", several of those, or nothing.
    [[nodiscard]] std::string remark() const;
};

/// Real and column-major. C (sI - A)⁻¹ B + D is outputs x inputs: the transpose of X, without the delay.
struct StateSpace {
    std::size_t states = 0; ///< for each pole the rank of its residue; with no pole, one idle state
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
    std::vector<Complex> x;      ///< the model on every line
    std::vector<Complex> fitted; ///< the same with the window's decay left in: draw this over the data
    /// |data - fitted| in standard errors, or without `hasNoise` in shares of |data|. NaN where not fitted.
    std::vector<double> misfit;

    bool hasNoise = false; ///< whether the response had standard errors
    double rmsMisfit = 0;
    Band band;             ///< the first and last of the fitted lines
    std::size_t lines = 0; ///< how many those are
    /// Gravest first. Pages in their evidence are lines of the response.
    std::vector<Finding> findings;

    /// All entries at any frequency.
    [[nodiscard]] std::vector<Complex> at(double hertz, double addedDecay = 0) const;
    /// For ModelOptions::poles, in the order of `modes`: erase one, or add one, and fit again.
    [[nodiscard]] std::vector<PoleGuess> poles() const;
};

/// Throws InputError where there are too few usable lines, and Cancelled.
[[nodiscard]] Model fitModel(const Response& response, const ModelOptions& options = {},
                             const Progress& progress = {});

} // namespace pagefit
