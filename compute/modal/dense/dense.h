#pragma once

#include "compute/pages/shape.h"

#include <Eigen/Core>

#include <vector>

/// Eigen's products and decompositions are slow to compile, so this folder instantiates each of them once.
namespace pagefit::modal {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using ComplexMatrix = Eigen::MatrixXcd;
using ComplexVector = Eigen::VectorXcd;
using Target = Eigen::Ref<Matrix>;
using Operand = Eigen::Ref<const Matrix>;

/// sum += factor a b
void addProduct(Target sum, const Operand& a, const Operand& b, double factor = 1);
/// sum += aᵀ b
void addInnerProducts(Target sum, const Operand& a, const Operand& b);
/// lower -= aᵀ a, in the lower triangle alone
void subtractGram(Target lower, const Operand& a);

/// The Cholesky factor L of a Gram matrix, of which only the lower triangle is read.
class Cholesky {
public:
    /// Adds to the diagonal the least share of `sizes` that outweighs the matrix's rounding. An unknown
    /// whose size is 0 comes out as 0.
    Cholesky(const Operand& gram, const Vector& sizes);

    /// b = L⁻¹ b
    void whiten(Target b) const;
    /// b = (L Lᵀ)⁻¹ b
    void solve(Target b) const;
    /// L⁻¹. The inner products of its columns are the inverse of the Gram matrix.
    [[nodiscard]] Matrix inverse() const;

private:
    Matrix m_lower;
};

/// The R of a = Q R, for at least as many rows as columns. It overwrites `a`.
[[nodiscard]] Matrix triangleOf(Target a);
/// b = R⁻¹ b
void solveTriangle(const Operand& upper, Target b);

struct EigenPairs {
    ComplexVector values; ///< none where they cannot be found
    ComplexMatrix vectors;
};
[[nodiscard]] EigenPairs eigenPairsOf(const Matrix& matrix);

/// The leading eigenvectors of a Hermitian matrix with no negative eigenvalue. Those of a real one are real.
[[nodiscard]] EigenPairs leadingPairsOf(ComplexMatrix matrix, Index count);

/// Real and imaginary parts in alternate rows.
[[nodiscard]] inline Eigen::Map<Matrix> asReal(ComplexMatrix& values)
{
    return {reinterpret_cast<double*>(values.data()), 2 * values.rows(), values.cols()};
}
[[nodiscard]] inline Eigen::Map<Eigen::ArrayXcd> asComplex(double* parts, Index count)
{
    return {reinterpret_cast<Complex*>(parts), count};
}
[[nodiscard]] inline Eigen::Map<const Eigen::ArrayXcd> asComplex(const double* parts, Index count)
{
    return {reinterpret_cast<const Complex*>(parts), count};
}

} // namespace pagefit::modal
