#pragma once

#include "compute/modal/fitting/terms.h"

#include <array>

/// The Gram matrices of terms in closed form. Let K(x, y) be the sum of w² / ((-s - x)(s - y)) over s = ±jω,
/// and h(x) that of w² / (s - x). Then K = -(h(x) + h(y)) / (x + y), and its derivatives follow from those of
/// h. So one product of the basis with the weights gives the matrices of all entries.
namespace pagefit::modal {

/// The unknowns of one output are its part of each shape, real and imaginary, and a constant for each input.
/// Those that all outputs share come in slots, each with a complex number for each term: first the pole, then
/// the participation without its greatest value, which the shape stands in for.
class Gram {
public:
    /// `slots` is 0 where only the shapes are sought.
    Gram(const Curves& curves, const Terms& terms, Index slots);

    /// The rows that addMoments() adds to.
    [[nodiscard]] Index momentCount() const;
    /// `basis` has slopes if there are slots.
    void addMoments(Target moments, const ComplexMatrix& basis, const Matrix& squaredWeights) const;

    /// From the moments of a group's inputs, its matrices. The shared unknowns are those of a shape of 1.
    struct Parts {
        Matrix own;    ///< lower triangle
        Vector sizes;  ///< of its diagonal, for Cholesky
        Matrix cross;  ///< own x shared
        Matrix shared; ///< lower triangle
    };
    [[nodiscard]] Parts partsOf(const Operand& moments, bool withShared) const;

    /// From the inner products of one output's entries with the basis, those with its own unknowns.
    [[nodiscard]] Vector ownProducts(const Operand& products) const;
    [[nodiscard]] Vector sharedProducts(const Operand& products) const;

    /// The input whose participation a slot above 0 holds.
    [[nodiscard]] Index inputOf(Index term, Index slot) const
    {
        return slot - (slot <= m_greatest[term] ? 1 : 0);
    }
    [[nodiscard]] Index slots() const { return std::ssize(m_slots); }

private:
    /// K for the first pole as it is, and conjugated.
    using Kernel = std::array<ComplexMatrix, 2>;
    /// Where x + y is so small that the closed form cancels, K is summed as it stands.
    struct Mirrored {
        Index row;
        Index column;
        std::size_t conjugated;
    };

    /// K, and if asked its derivatives by y and by both.
    void kernelsOf(const double* moments, bool slopes, std::array<Kernel, 3>& kernels) const;
    [[nodiscard]] Index basisColumns() const { return (m_slots.empty() ? 2 : 4) * m_count + 2; }

    Index m_count;
    ComplexVector m_poles;
    ComplexMatrix m_participations; ///< terms x inputs
    std::vector<Index> m_greatest;
    std::vector<ComplexMatrix> m_slots; ///< for each, the factor of each term on each input
    Kernel m_inverseSums;
    std::vector<Mirrored> m_mirrored;
};

} // namespace pagefit::modal
