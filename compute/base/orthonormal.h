#pragma once

#include <Eigen/Core>

namespace pagefit {

/// Makes the columns orthonormal, by modified Gram-Schmidt. One that the others explain becomes zero.
/// Where `triangle` is given, the columns were the new ones times it.
inline void orthonormalise(Eigen::Ref<Eigen::MatrixXcd> columns, Eigen::MatrixXcd* triangle = nullptr)
{
    if (triangle != nullptr)
        triangle->setZero(columns.cols(), columns.cols());
    for (Eigen::Index index = 0; index < columns.cols(); ++index) {
        auto column = columns.col(index);
        const double before = column.squaredNorm();
        for (Eigen::Index earlier = 0; earlier < index; ++earlier) {
            const std::complex<double> share = columns.col(earlier).dot(column);
            column -= share * columns.col(earlier);
            if (triangle != nullptr)
                (*triangle)(earlier, index) = share;
        }
        const double square = index == 0 ? before : column.squaredNorm();
        const double norm = square > 1e-24 * before ? std::sqrt(square) : 0;
        column *= norm > 0 ? 1 / norm : 0;
        if (triangle != nullptr)
            (*triangle)(index, index) = norm;
    }
}

} // namespace pagefit
