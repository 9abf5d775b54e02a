#pragma once

#include "compute/estimate/local/local_estimator.h"

#include <Eigen/Core>

namespace pagefit {

/// The spectra of a batch, with a row for each line and a column for each run of each channel.
struct WholeSpectra {
    WholeSpectra(const Batch& batch, LocalLayout arrangement);

    LocalLayout layout;
    Eigen::MatrixXcd inputs;
    Eigen::MatrixXcd outputs;
    Eigen::MatrixXcd references;
    Eigen::VectorXd position; ///< of each line on the axis, in lines; the user may have left pages out
};

/// Near a page's middle line, with r the offset over the half width, an output obeys
///     Y = (sum_i N_i(r) U_i + T_run(r)) / D(r) + noise,     D(0) = 1,     X_i = N_i(0).
/// N, T and D are polynomials of degree 2, or D is 1. The transient T is projected out, so the unknowns are
/// the coefficients of N, lowest power first, and then those of D.
struct LocalForm {
    std::size_t halfWidth = 0;
    bool rational = false;
    bool transient = true;

    /// Of one page of the least-squares problem.
    [[nodiscard]] Shape shape(const WholeSpectra& spectra, std::size_t pages) const;
};

/// Writes the least-squares problem of one page after another, and judges its solutions. One for each thread.
class LocalModel {
public:
    LocalModel(const WholeSpectra& spectra, LocalForm form, std::size_t output);

    [[nodiscard]] LocalForm form() const { return m_form; }

    /// Writes the norm of each input over the window. Returns the least share of one that is unlike a
    /// transient.
    double measureInputs(std::size_t page, std::span<double> norms);

    /// Linear in the unknowns: for a rational model, Levy's equation Y D = N U + T, which noise biases.
    void writeLinear(std::size_t page, Complex* a, Complex* b);
    /// A step of Gauss and Newton from `unknowns`, whose solution is the next ones.
    void writeStep(std::size_t page, const Complex* unknowns, Complex* a, Complex* b);

    /// Y less the model, with a row for each line of the window and a column for each run.
    const Eigen::MatrixXcd& residual(std::size_t page, const Complex* unknowns);
    /// The row of residual() at which the lines of the last page begin.
    [[nodiscard]] Eigen::Index ownLines() const { return m_own; }

private:
    using Block = Eigen::Map<Eigen::MatrixXcd>;

    void place(std::size_t page, const Complex* denominator);
    /// Fills columns with r^j times the spectra over D, for j up to `degree`.
    void writePowers(const Eigen::MatrixXcd& spectra, Eigen::Index degree, Complex* columns) const;
    void writeDenominator(const Eigen::MatrixXcd& output, Complex* columns) const;
    void removeTransient(Complex* values, Eigen::Index columns) const;
    /// In a closed loop, keeps only the part of each column that the references explain.
    void finishPage(Complex* a);

    const WholeSpectra& m_spectra;
    LocalForm m_form;
    Eigen::Index m_output;
    Eigen::Index m_width;
    Eigen::Index m_runs;
    Eigen::Index m_unknowns;
    Eigen::Index m_first = 0;
    Eigen::Index m_own = 0;
    bool m_divided = true; ///< whether m_weight and m_transient are for a D other than 1
    Eigen::VectorXd m_offset;
    Eigen::VectorXcd m_weight;    ///< 1 / D
    Eigen::MatrixXcd m_transient; ///< an orthonormal basis of T / D
    Eigen::MatrixXcd m_residual;
    Eigen::MatrixXcd m_work;
    Eigen::MatrixXcd m_instruments;
};

} // namespace pagefit
