#pragma once

#include "compute/pages/fit.h"

#include <Eigen/Core>

namespace pagefit {

/// One page, fitted afresh so that it shows what each row does. Its rows are weighted, and zero where left
/// out. The numbers belong to its sample.
struct SampledPage {
    using Matrix = Eigen::Map<Eigen::MatrixXcd>;
    using Vector = Eigen::Map<Eigen::VectorXd>;

    const std::size_t page; ///< const, since assigning to a page would overwrite its numbers
    Matrix a;
    Matrix b;
    Matrix basis; ///< orthonormal: of A or, in a closed loop, of the part that the references explain
    Matrix residual;
    Vector leverage;
    Vector precision; ///< for each output, 1 / the residual's variance; 0 where the fit is exact
};

/// The excited pages that have passed their check, in order.
[[nodiscard]] std::vector<std::size_t> soundPages(const Fit& fit);

/// Some pages that stand for all in the tests that pool over lines.
struct PageSample {
    std::vector<SampledPage> pages;

    /// A spread of the sound, excited pages, of about `cells` rows in all. `weights` replace the fit's.
    PageSample(const Batch& batch, const Fit& fit, std::size_t cells = 40'000,
               std::span<const double> weights = {});
    /// A spread of these pages, which are in order.
    PageSample(const Batch& batch, const Fit& fit, std::span<const std::size_t> candidates, std::size_t cells,
               std::span<const double> weights = {});
    PageSample(PageSample&&) noexcept = default;

    /// Of each row, beside the usual one's; NaN for a row that is mostly left out.
    [[nodiscard]] std::vector<double> rowVariances() const;

    /// A number for each row. Neighbours share it where their inputs are the same on all lines.
    [[nodiscard]] std::vector<std::size_t> realisations() const;

    /// Whether the fit is far better without its strongest rows, which are then spikes on an input.
    [[nodiscard]] bool strongRowsAreSpikes() const;

    /// The pages on which a few rows carry the signal, as in a sweep, if that is so on over a quarter.
    [[nodiscard]] std::vector<std::size_t> pagesOnFewRows() const;

private:
    PageSample() = default;
    void makeRoom(Pages rows);
    [[nodiscard]] SampledPage pageAt(std::size_t place, std::size_t page);
    void take(const Batch& batch, const Fit& fit, std::span<const std::size_t> chosen,
              std::span<const double> weights);

    Pages m_rows;
    Buffer<Complex> m_fitted; ///< the basis and the residual of each page
    Buffer<double> m_figures; ///< its leverage and precision
};

} // namespace pagefit
