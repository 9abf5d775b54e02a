#pragma once

#include "compute/pages/fit.h"

#include <Eigen/Core>

namespace pagefit {

/// One page, fitted afresh so that it shows what each row does. Its rows are weighted, and zero where left
/// out.
struct SampledPage {
    std::size_t page = 0;
    Eigen::MatrixXcd a;
    Eigen::MatrixXcd b;
    Eigen::MatrixXcd
        basis; ///< orthonormal: of A or, in a closed loop, of the part that the references explain
    Eigen::MatrixXcd residual;
    Eigen::VectorXd leverage;
    Eigen::VectorXd precision; ///< for each output, 1 / the residual's variance; 0 where the fit is exact
};

/// Some pages that stand for all in the tests that pool over lines.
struct PageSample {
    std::vector<SampledPage> pages;

    /// A spread of the sound, excited pages, of about `cells` rows in all. `weights` replace the fit's.
    PageSample(const Batch& batch, const Fit& fit, std::size_t cells = 40'000,
               std::span<const double> weights = {});
    /// A spread of these pages, which are in order.
    PageSample(const Batch& batch, const Fit& fit, std::span<const std::size_t> candidates, std::size_t cells,
               std::span<const double> weights = {});
    ~PageSample();

    /// Of each row, beside the usual one's; NaN for a row that is mostly left out.
    [[nodiscard]] std::vector<double> rowVariances() const;

    /// A number for each row. Neighbours share it where their inputs are the same on all lines.
    [[nodiscard]] std::vector<std::size_t> realisations() const;

    /// Whether the fit is far better without its strongest rows, which are then spikes on an input.
    [[nodiscard]] bool strongRowsAreSpikes() const;

    /// The pages on which a few rows carry the signal, as in a sweep, if that is so on over a quarter.
    [[nodiscard]] std::vector<std::size_t> pagesOnFewRows() const;
};

} // namespace pagefit
