#include "compute/modal/eigenvalues/eigenvalues.h"

#include <Eigen/Eigenvalues>

namespace pagefit {

std::vector<Complex> eigenvaluesOf(std::span<const double> matrix, std::size_t size)
{
    const auto rows = static_cast<Eigen::Index>(size);
    const Eigen::MatrixXd copy = Eigen::MatrixXd::Map(matrix.data(), rows, rows);
    if (size == 0 || !copy.allFinite())
        return {};
    const Eigen::RealSchur<Eigen::MatrixXd> schur(copy, false);
    if (schur.info() != Eigen::Success)
        return {};
    const Eigen::MatrixXd& form = schur.matrixT();
    std::vector<Complex> values;
    for (Eigen::Index at = 0; at < rows; ++at) {
        if (at + 1 == rows || form(at + 1, at) == 0) {
            values.emplace_back(form(at, at));
            continue;
        }
        const double half = (form(at, at) - form(at + 1, at + 1)) / 2;
        const Complex root = std::sqrt(Complex(half * half + form(at + 1, at) * form(at, at + 1)));
        ++at;
        values.push_back(form(at, at) + half + root);
        values.push_back(form(at, at) + half - root);
    }
    return values;
}

} // namespace pagefit
