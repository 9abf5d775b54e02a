#include "compute/modal/dense/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

// A view is passed by value, as Eigen means it to be.
// NOLINTBEGIN(performance-unnecessary-value-param)
namespace pagefit::modal {

void addProduct(Target sum, const Operand& a, const Operand& b, double factor)
{
    sum.noalias() += factor * a * b;
}

void addInnerProducts(Target sum, const Operand& a, const Operand& b)
{
    sum.noalias() += a.transpose() * b;
}

void subtractGram(Target lower, const Operand& a)
{
    if (a.size() > 0)
        lower.selfadjointView<Eigen::Lower>().rankUpdate(a.transpose(), -1);
}

Cholesky::Cholesky(const Operand& gram, const Vector& sizes)
{
    for (double ridge = 4e-15; ridge < 1e3; ridge *= 30) {
        m_lower = gram;
        for (Index index = 0; index < sizes.size(); ++index) {
            if (sizes[index] > 0) {
                m_lower(index, index) += ridge * sizes[index];
                continue;
            }
            m_lower.row(index).setZero();
            m_lower.col(index).setZero();
            m_lower(index, index) = 1e300;
        }
        if (Eigen::LLT<Target>(m_lower).info() == Eigen::Success)
            return;
    }
    m_lower.setConstant(NAN);
}

void Cholesky::whiten(Target b) const
{
    if (b.cols() == 1)
        m_lower.triangularView<Eigen::Lower>().solveInPlace(b.col(0));
    else if (b.size() > 0)
        m_lower.triangularView<Eigen::Lower>().solveInPlace(b);
}

void Cholesky::solve(Target b) const
{
    whiten(b);
    if (b.cols() == 1)
        m_lower.transpose().triangularView<Eigen::Upper>().solveInPlace(b.col(0));
    else
        m_lower.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
}

Matrix Cholesky::inverse() const
{
    Matrix result = Matrix::Identity(m_lower.rows(), m_lower.rows());
    whiten(result);
    return result;
}

Matrix triangleOf(Target a)
{
    // For R alone, modified Gram-Schmidt is as exact as reflections are.
    Matrix upper = Matrix::Zero(a.cols(), a.cols());
    for (Index row = 0; row < a.cols(); ++row) {
        upper(row, row) = a.col(row).norm();
        a.col(row) *= upper(row, row) > 0 ? 1 / upper(row, row) : 0;
        for (Index column = row + 1; column < a.cols(); ++column) {
            upper(row, column) = a.col(row).dot(a.col(column));
            a.col(column) -= upper(row, column) * a.col(row);
        }
    }
    return upper;
}

void solveTriangle(const Operand& upper, Target b)
{
    for (Index column = 0; column < b.cols(); ++column)
        upper.triangularView<Eigen::Upper>().solveInPlace(b.col(column));
}

EigenPairs eigenPairsOf(const Matrix& matrix)
{
    const Eigen::EigenSolver<Matrix> solver(matrix);
    if (solver.info() != Eigen::Success)
        return {};
    return {solver.eigenvalues(), solver.eigenvectors()};
}

EigenPairs leadingPairsOf(ComplexMatrix matrix, Index count)
{
    // They only start a fit, so a few steps of the power method will do.
    constexpr int steps = 12;
    EigenPairs pairs{ComplexVector::Zero(count), ComplexMatrix::Identity(matrix.rows(), count)};
    for (Index index = 0; index < count; ++index) {
        Index greatest = 0;
        if (!(matrix.diagonal().real().maxCoeff(&greatest) > 0))
            break;
        ComplexVector vector = ComplexVector::Unit(matrix.rows(), greatest);
        for (int step = 0; step < steps; ++step) {
            vector = matrix.lazyProduct(vector).eval();
            pairs.values[index] = vector.norm();
            vector.normalize();
        }
        pairs.vectors.col(index) = vector;
        matrix -= (pairs.values[index] * vector).lazyProduct(vector.adjoint());
    }
    return pairs;
}

} // namespace pagefit::modal
// NOLINTEND(performance-unnecessary-value-param)
