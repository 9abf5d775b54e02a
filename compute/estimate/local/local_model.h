#pragma once

#include "compute/estimate/local/run_spectra.h"

namespace pagefit {

/// Over a window of lines, with r the offset from its middle over its half width, a response obeys
///     Y = (sum_i N_i(r) U_i + T_piece(r)) / D(r) + noise,     D(0) = 1,     X_i = N_i / D.
/// N, T and D are polynomials of degree 2, or D is 1. The transient T is projected out.
struct LocalForm {
    double halfWidth = 0; ///< like all places on the axis, in lines of the longest run
    bool rational = false;
    bool atRest = false; ///< the pieces that rest have no transient
};

/// A transient that mimics all but this share of a drive costs more than doubling the noise would.
inline constexpr double smoothShare = 0.4;

/// The lines of one piece that lie in a window.
struct LineRange {
    Eigen::Index first = 0;
    Eigen::Index count = 0;
    Eigen::Index row = 0; ///< of the first, among those of all pieces
};

/// One response by one form, at some neighbouring places.
struct LocalAnswer {
    bool determined = false; ///< the drives can be told apart
    double score = NAN;      ///< the lower the better; NaN where there is no answer
    double noise = NAN;      ///< the variance of the residual
    double freedom = 0;
    double level = 0; ///< the mean square of the response
    double cond = 1;
    double backwardError = 0;
    double errorBound = 0;
    Eigen::VectorXd unseen; ///< for each drive: more variance of x, from errors as smooth as the response
    Eigen::MatrixXcd x;     ///< drives x places
    Eigen::MatrixXd spread; ///< the variance of x over that of the noise
    Eigen::VectorXcd residual;
    std::vector<LineRange> lines; ///< of the residual, for each piece
};

/// Fits one window after another, by modified Gram-Schmidt. Polynomials share the factors among the
/// responses. One for each thread.
class LocalModel {
public:
    /// `top` is the last line of the axis.
    LocalModel(const RunSpectra& spectra, double top) : m_spectra(spectra), m_top(top) {}

    /// Takes the window around these places. False where it holds too few lines, or no drive that a transient
    /// could not mimic: its own leakage is no drive.
    [[nodiscard]] bool place(std::span<const double> places, LocalForm form);

    /// Of each drive over the window.
    [[nodiscard]] const Eigen::VectorXd& norms() const { return m_norms; }
    /// The least share of a drive that is unlike a transient.
    [[nodiscard]] double distinct() const { return m_distinct; }

    /// The variance that a polynomial leaves of a response, and nothing else.
    [[nodiscard]] double noiseOf(Eigen::Index response);
    void fit(Eigen::Index response, LocalAnswer& answer);

private:
    void gather(Eigen::Index channel, Eigen::Ref<Eigen::VectorXcd> values) const;
    /// Factors the transient and the numerators' columns for the denominator in m_bend.
    void factor();
    void removeTransient(Eigen::Ref<Eigen::VectorXcd> values) const;
    /// Makes that column of m_basis orthonormal to those before it, or zero.
    void orthogonalise(Eigen::Index column);
    void solveNumerators(LocalAnswer& answer);
    /// Adds the denominator's two columns, for a model with these values.
    void extendByDenominator(const Eigen::VectorXcd& modelled);
    /// Turns the shares of the first columns of the basis into those of the design.
    void substitute(Eigen::Ref<Eigen::VectorXcd> shares) const;
    void measureSpread(const Eigen::MatrixXcd& x);

    const RunSpectra& m_spectra;
    double m_top;
    LocalForm m_form;
    std::vector<LineRange> m_lines;
    Eigen::Index m_absorbed = 0; ///< the unknowns of all transients
    Eigen::VectorXd m_places;    ///< as offsets r
    Eigen::VectorXd m_offset;    ///< r of each line
    Eigen::MatrixXcd m_drives;
    Eigen::VectorXd m_norms;
    double m_distinct = 1;

    Eigen::Vector2cd m_bend;      ///< D = 1 + r (bend[0] + r bend[1])
    Eigen::VectorXcd m_weight;    ///< 1 / D
    Eigen::MatrixXcd m_transient; ///< for each piece, an orthonormal basis of T / D
    Eigen::MatrixXcd m_design;    ///< r^j U_i / D, lowest power first
    Eigen::MatrixXcd m_basis; ///< of the design without the transient, and then of the denominator's columns
    Eigen::MatrixXcd m_triangle;
    Eigen::VectorXcd m_probe; ///< the sum of the design's basis
    double m_leastPivot = 1;  ///< the least share of a design's column that is new

    Eigen::VectorXcd m_measured;
    Eigen::VectorXcd m_numerators;
    Eigen::VectorXcd m_work;
    Eigen::MatrixXcd m_inverse;
    Eigen::MatrixXd m_spread;
    double m_cond = 1;
    bool m_guessed = false;
    bool m_spreadKnown = false;
};

} // namespace pagefit
