#pragma once

#include "compute/modal/fitting/gram.h"

#include <memory>

namespace pagefit::modal {

/// Terms with the shapes that fit them best, and what is left.
///
/// The noise is taken to be what the standard errors say, or more where a block of lines shows more. The
/// likelihood of that model is what a fit raises: it weighs each block down by its last misfit.
struct TermFit {
    Terms terms;
    double delay = 0;
    Matrix coefficients; ///< a column of each output's own unknowns

    Matrix trust;    ///< for each block and column of weights, what the squared weights were multiplied by
    Matrix level;    ///< likewise, the mean of |residual / standard error|²
    Matrix count;    ///< likewise, the values
    double cost = 0; ///< -2 log likelihood, with lines that share an error counted as one
    /// The same once each residual is foretold from the one before it. A wander of the residual that spans
    /// many lines then counts for little, whether it is noise or distortion, and a peak counts in full.
    double deviance = 0;

    // What the next step is made from.
    std::shared_ptr<const Gram> gram;
    Matrix moments;
    Matrix products; ///< of the basis and its slopes with the residual of each entry, then with the delay's
                     ///< effect

    [[nodiscard]] Complex shape(Index term, Index output) const
    {
        return {coefficients(2 * term, output), coefficients(2 * term + 1, output)};
    }
    /// What multiplies the basis, for each entry.
    [[nodiscard]] Matrix residues(Index inputs) const;
    /// The trust that this fit's misfit calls for.
    [[nodiscard]] Matrix nextTrust() const;
    /// Of the group's own unknowns.
    [[nodiscard]] Cholesky factorOf(Index group, Index inputs) const;
};

/// An empty `trust` is 1 throughout.
[[nodiscard]] TermFit fitShapes(const Curves& curves, Terms terms, double delay, Matrix trust,
                                const Rules& rules);

/// Sets the levels, the cost and the products, for the coefficients as they are.
void measureResidual(const Curves& curves, bool withDelay, TermFit& fit);

/// Some of a fit's terms, with only their shapes.
[[nodiscard]] TermFit partOf(const TermFit& fit, std::span<const Index> terms);

/// The data without the fit's delay, less the fit.
[[nodiscard]] ComplexMatrix residualOf(const Curves& curves, const TermFit& fit);

/// The squared weights of a chunk, times the trust.
[[nodiscard]] Matrix squaredWeightsOf(const Curves& curves, const Matrix& trust, const Chunk& chunk);

/// Each entry of a chunk, times its column of those.
[[nodiscard]] ComplexMatrix weighted(const Eigen::Ref<const ComplexMatrix>& values,
                                     const Matrix& squaredWeights, std::span<const Index> columns);

/// For each term, how much the cost would rise without it if only the shapes followed, and what share that is
/// of the rise if nothing did.
struct Loss {
    double cost = 0;
    double share = 1;
};
/// The terms in `gone` are left out first.
[[nodiscard]] std::vector<Loss> lossesOf(const Curves& curves, const TermFit& fit,
                                         std::span<const Index> gone = {});

} // namespace pagefit::modal
