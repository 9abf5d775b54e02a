#include "compute/modal/fitting/curves.h"

#include "compute/base/parallel.h"

#include <algorithm>
#include <numeric>

namespace pagefit::modal {

std::vector<Index> Curves::weightColumns() const
{
    std::vector<Index> columns;
    for (Index group = 0; group < groupCount(); ++group)
        for (Index entry = groups[group] * inputs; entry < groups[group + 1] * inputs; ++entry)
            columns.push_back(group * inputs + entry % inputs);
    return columns;
}

Index Curves::blocks() const
{
    // 16 values tell a variance to a quarter of itself, and are still few beside the width of most peaks.
    return std::max<Index>(1, lines() / std::max<Index>(16, std::lround(3 * sharedLines)));
}

Index Curves::lineNear(double frequency) const
{
    const Index above =
        std::min<Index>(std::ranges::lower_bound(omega, frequency) - omega.begin(), lines() - 1);
    return above > 0 && frequency - omega[above - 1] < omega[above] - frequency ? above - 1 : above;
}

double Curves::spacingAt(Index line) const
{
    const Index first = std::max<Index>(line - 1, 0);
    const Index last = std::min(line + 1, lines() - 1);
    return std::max((omega[last] - omega[first]) / static_cast<double>(last - first), 1e-12 * omega[line]);
}

double Curves::reachOf(Complex pole) const
{
    const Index line = lineNear(std::abs(pole.imag()));
    return std::max(std::hypot(pole.real(), std::abs(pole.imag()) - omega[line]),
                    std::min(spacingAt(line), omega[line]) / 2);
}

std::vector<Index> indicesBelow(Index count)
{
    std::vector<Index> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

Curves someLinesOf(const Curves& curves, Index first, Index count)
{
    return {.omega = {curves.omega.begin() + first, curves.omega.begin() + first + count},
            .inputs = curves.inputs,
            .x = curves.x.middleRows(first, count),
            .groups = curves.groups,
            .weight = curves.weight.middleRows(first, count),
            .sharedLines = curves.sharedLines,
            .tick = curves.tick};
}

Curves someOutputsOf(const Curves& curves, std::span<const std::size_t> outputs)
{
    std::vector<Index> entries;
    for (const std::size_t output : outputs)
        for (Index input = 0; input < curves.inputs; ++input)
            entries.push_back(static_cast<Index>(output) * curves.inputs + input);
    return {.omega = curves.omega,
            .inputs = curves.inputs,
            .x = curves.x(Eigen::all, entries),
            .groups = indicesBelow(std::ssize(outputs) + 1),
            .weight = curves.weight(Eigen::all, entries),
            .sharedLines = curves.sharedLines,
            .tick = curves.tick};
}

Curves flattened(Curves curves)
{
    const std::vector<Index> columns = curves.weightColumns();
    curves.weight = curves.weight(Eigen::all, columns).eval();
    curves.excused = {};
    curves.inputs = 1;
    curves.groups = indicesBelow(curves.x.cols() + 1);
    return curves;
}

void forEach(Index count, const std::function<void(Index)>& work)
{
    parallelFor(count, 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            work(static_cast<Index>(index));
    });
}

void forEachGroup(const Curves& curves, const std::function<void(Index)>& work)
{
    forEach(curves.groupCount(), [&](Index group) {
        curves.tick();
        work(group);
    });
}

Matrix sumOver(Index count, Index rows, Index columns, const std::function<void(Index, Matrix&)>& add)
{
    // Each stripe is a task with a sum of its own. Together those take at most 128 MB.
    const Index stripes =
        std::clamp<Index>((Index{1} << 24) / (rows * columns + 1), 1, std::min<Index>(count, 16));
    const auto stripeSum = [&](Index stripe) {
        Matrix sum = Matrix::Zero(rows, columns);
        for (Index index = stripe * count / stripes; index < (stripe + 1) * count / stripes; ++index)
            add(index, sum);
        return sum;
    };
    // No more sums are held at once than there are threads.
    const auto wave = static_cast<Index>(threadCount());
    Matrix total;
    for (Index first = 0; first < stripes; first += wave) {
        std::vector<Matrix> sums(std::min(wave, stripes - first));
        forEach(std::ssize(sums), [&](Index index) { sums[index] = stripeSum(first + index); });
        for (Matrix& sum : sums)
            if (total.size() == 0)
                total.swap(sum);
            else
                total += sum;
    }
    return total;
}

Matrix sumOverChunks(const Curves& curves, Index rows, Index columns,
                     const std::function<void(const Chunk&, Matrix&)>& add)
{
    const Index blocks = curves.blocks();
    const Index chunks = std::clamp<Index>(curves.lines() / linesOfChunk, 1, blocks);
    return sumOver(chunks, rows, columns, [&](Index index, Matrix& sum) {
        Chunk chunk{index * blocks / chunks, (index + 1) * blocks / chunks};
        chunk.first = curves.blockStart(chunk.firstBlock);
        chunk.count = curves.blockStart(chunk.endBlock) - chunk.first;
        curves.tick();
        add(chunk, sum);
    });
}

} // namespace pagefit::modal
