#pragma once

#include "compute/modal/curves.h"
#include "compute/modal/triangle.h"

namespace pagefit {

/// Poles and a delay, in units of Curves::top, with the residues that suit them best.
struct PoleSet {
    std::vector<Complex> poles; ///< the real ones, and of each pair the one above the axis
    double delay = 0;
    double cost = INFINITY; ///< the sum of the weighted, squared residuals
    /// For each curve: the residue of each pole, as one real number or two, and then the constant.
    std::vector<std::vector<double>> coefficients = {};
    std::vector<Triangle> problems = {}; ///< whose answers those are
};

[[nodiscard]] inline std::size_t widthOf(Complex pole)
{
    return pole.imag() == 0 ? 1 : 2;
}
[[nodiscard]] std::size_t orderOf(std::span<const Complex> poles);

/// A block holds the real parts of so many lines over their imaginary parts.
inline constexpr std::size_t blockLines = Triangle::blockRows / 2;

/// The weighted least-squares problems that place poles.
class PoleProblem {
public:
    struct Rules {
        bool fitsDelay = false;
        double axis = 0;                ///< the real part from which a pole is unstable
        double stableBeyond = INFINITY; ///< an unstable pole larger than this is reflected
    };

    /// Called from any thread, with the columns of a problem on `blockLines` lines from `firstLine`.
    using BlockVisitor =
        std::function<void(std::size_t curve, std::size_t firstLine, std::span<const double> block)>;

    /// `tick` is called often, from any thread, and may throw.
    PoleProblem(const Curves& data, Rules rules, std::function<void()> tick);

    [[nodiscard]] const Curves& data() const { return m_data; }
    [[nodiscard]] const Rules& rules() const { return m_rules; }
    void keepStableBeyond(double size) { m_rules.stableBeyond = size; }
    [[nodiscard]] std::span<const double> weights(std::size_t curve) const { return m_curves[curve].weight; }
    /// The curve's own weights, over the square root of `variance`.
    void reweigh(std::size_t curve, std::span<const double> variance);

    [[nodiscard]] PoleSet residues(std::vector<Complex> poles, double delay) const;
    /// The best of the start and of so many steps of relaxed vector fitting.
    [[nodiscard]] PoleSet relocate(std::vector<Complex> poles, double delay, int steps) const;
    /// Levenberg-Marquardt on the poles and the delay, with the residues projected out.
    [[nodiscard]] PoleSet polish(PoleSet set, int steps) const;
    /// Gauss-Newton on the delay alone.
    [[nodiscard]] PoleSet polishDelay(PoleSet set) const;
    /// The problem of such a step. Its unknowns are each pole's real and imaginary part, and the delay.
    [[nodiscard]] Triangle jacobian(const PoleSet& set) const;
    /// The same for each curve, with its coefficients as the first unknowns. `see` gets each block of rows.
    [[nodiscard]] std::vector<Triangle> linearised(const PoleSet& set, const BlockVisitor& see = {}) const;
    /// Data less model for each curve, without weights, and with the delay taken out of both.
    [[nodiscard]] std::vector<std::vector<Complex>> residuals(const PoleSet& set) const;

private:
    /// Padded to whole blocks.
    struct PaddedCurve {
        std::vector<double> real;
        std::vector<double> imaginary;
        std::vector<double> weight;
    };
    struct Lines;

    [[nodiscard]] std::vector<Complex> allowed(std::vector<Complex> poles) const;
    void forEachCurve(double delay, const auto& visit) const;
    /// For each curve, the triangle of its residues' columns, `extra` more, and the data.
    [[nodiscard]] std::vector<Triangle> factorise(std::span<const Complex> poles, double delay,
                                                  std::size_t extra, const auto& fillExtra,
                                                  const BlockVisitor& see = {}) const;

    const Curves& m_data;
    Rules m_rules;
    std::function<void()> m_tick;
    std::vector<double> m_omega;
    std::vector<PaddedCurve> m_curves;
};

} // namespace pagefit
