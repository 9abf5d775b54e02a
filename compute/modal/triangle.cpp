#include "compute/modal/triangle.h"

#include "compute/base/lanes.h"

#include <array>
#include <cmath>

namespace pagefit {

void Triangle::absorbBlock(std::span<double> block)
{
    constexpr std::size_t vectors = blockRows / laneCount;
    static_assert(vectors % 2 == 0 && vectors * laneCount == blockRows);
    const LaneTag tag;
    const std::size_t size = m_size;
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
        // Householder's vector is `head` in the triangle, and `tail` in the block.
        std::array<simd::Vec<LaneTag>, vectors> tail;
#pragma GCC unroll 24
        for (std::size_t part = 0; part < vectors; ++part)
            tail[part] = simd::LoadU(tag, &block[pivot * blockRows + part * laneCount]);
        const auto tailTimes = [&](const double* column) {
            auto even = simd::Zero(tag);
            auto odd = simd::Zero(tag);
#pragma GCC unroll 24
            for (std::size_t part = 0; part < vectors; part += 2) {
                even = simd::MulAdd(tail[part], simd::LoadU(tag, column + part * laneCount), even);
                odd = simd::MulAdd(tail[part + 1], simd::LoadU(tag, column + (part + 1) * laneCount), odd);
            }
            return simd::GetLane(simd::SumOfLanes(tag, simd::Add(even, odd)));
        };
        const double below = tailTimes(&block[pivot * blockRows]);
        if (below < 1e-290)
            continue;
        double* row = &m_values[pivot * size];
        const double diagonal = -std::copysign(std::sqrt(row[pivot] * row[pivot] + below), row[pivot]);
        const double head = row[pivot] - diagonal;
        const double factor = -1 / (diagonal * head);
        row[pivot] = diagonal;
        // All products come first, so that none waits for the sum of the one before.
        constexpr std::size_t together = 16;
        for (std::size_t first = pivot + 1; first < size; first += together) {
            const std::size_t end = std::min(first + together, size);
            std::array<double, together> shares;
            for (std::size_t later = first; later < end; ++later) {
                shares[later - first] = factor * (head * row[later] + tailTimes(&block[later * blockRows]));
                row[later] -= shares[later - first] * head;
            }
            for (std::size_t later = first; later < end; ++later) {
                const auto share = simd::Set(tag, shares[later - first]);
                double* column = &block[later * blockRows];
#pragma GCC unroll 24
                for (std::size_t part = 0; part < vectors; ++part, column += laneCount)
                    simd::StoreU(simd::NegMulAdd(share, tail[part], simd::LoadU(tag, column)), tag, column);
            }
        }
    }
}

double Triangle::columnNorm(std::size_t column, std::size_t firstRow) const
{
    double sum = 0;
    for (std::size_t row = firstRow; row <= column; ++row)
        sum += (*this)(row, column) * (*this)(row, column);
    return std::sqrt(sum);
}

std::vector<double> Triangle::solve() const
{
    std::vector<double> unknowns(m_size - 1);
    for (std::size_t row = unknowns.size(); row-- > 0;) {
        double rest = (*this)(row, m_size - 1);
        for (std::size_t column = row + 1; column < unknowns.size(); ++column)
            rest -= (*this)(row, column) * unknowns[column];
        unknowns[row] = (*this)(row, row) == 0 ? 0 : rest / (*this)(row, row);
    }
    return unknowns;
}

std::vector<double> Triangle::spread(std::vector<double> gradient) const
{
    for (std::size_t row = 0; row < gradient.size(); ++row) {
        if (gradient[row] == 0)
            continue;
        gradient[row] /= (*this)(row, row);
        for (std::size_t column = row + 1; column < gradient.size(); ++column)
            gradient[column] -= (*this)(row, column) * gradient[row];
    }
    return gradient;
}

Triangle Triangle::leading(std::size_t count) const
{
    Triangle part(count + 1);
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t column = row; column < count; ++column)
            part(row, column) = (*this)(row, column);
        part(row, count) = (*this)(row, m_size - 1);
    }
    part(count, count) = columnNorm(m_size - 1, count);
    return part;
}

Triangle Triangle::withLast(std::size_t first, std::size_t count) const
{
    const std::size_t others = m_size - 1 - count;
    Triangle moved(m_size);
    moved.absorb(m_size, [&](std::size_t row, std::size_t column) {
        const bool stays = column < first || column == m_size - 1;
        return (*this)(row, stays ? column : column < others ? column + count : first + column - others);
    });
    return moved;
}

Triangle Triangle::damped(double share) const
{
    Triangle more = *this;
    more.absorb(m_size - 1, [&](std::size_t row, std::size_t column) {
        return row == column ? std::sqrt(share) * columnNorm(column) : 0;
    });
    return more;
}

} // namespace pagefit
