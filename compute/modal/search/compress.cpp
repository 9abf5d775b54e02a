#include "compute/modal/search/compress.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/modal/search/price.h"

#include <map>
#include <random>

namespace pagefit::modal {
namespace {

/// What makes an output's usual error 1, or 0 if it has no values.
double usualWeight(const Curves& curves, Index output)
{
    std::vector<double> weights;
    const double* own = &curves.weight(0, output * curves.inputs);
    for (const std::size_t index : spreadIndices(curves.lines() * curves.inputs, 255))
        if (own[index] > 0)
            weights.push_back(own[index]);
    return weights.empty() ? 0 : medianOf(std::move(weights));
}

/// Copies an entry and adds its variances. A gap is bridged, and is as uncertain as its two ends differ.
void takeEntry(const Curves& curves, Index entry, double scale, Complex* values, double* variances)
{
    const auto weight = curves.weight.col(entry);
    const auto x = curves.x.col(entry);
    for (Index line = 0; line < curves.lines();) {
        if (weight[line] > 0) {
            values[line] = scale * x[line];
            variances[line] += std::pow(scale / weight[line], 2);
            ++line;
            continue;
        }
        const Index first = line;
        while (line < curves.lines() && weight[line] == 0)
            ++line;
        const Complex before = first > 0 ? scale * x[first - 1] : 0;
        const Complex after = line < curves.lines() ? scale * x[line] : 0;
        for (Index gap = first; gap < line; ++gap) {
            values[gap] = (before + after) / 2.0;
            variances[gap] += 1 + std::norm(after - before) + (line - first > 1 ? std::norm(values[gap]) : 0);
        }
    }
}

/// `count` orthonormal mixtures of the columns that hold most of them, by one pass of a random range finder.
Matrix leadingMixtures(const Operand& columns, Index count)
{
    constexpr Index rowsAtOnce = 512;
    const Index pieces = (columns.rows() + rowsAtOnce - 1) / rowsAtOnce;
    const auto rowsOf = [&](Index piece) {
        return columns.middleRows(piece * rowsAtOnce,
                                  std::min(rowsAtOnce, columns.rows() - piece * rowsAtOnce));
    };
    ComplexMatrix range = sumOver(pieces, columns.cols(), count, [&](Index piece, Matrix& sum) {
                              const auto rows = rowsOf(piece);
                              Matrix sketch = Matrix::Zero(rows.rows(), count);
                              std::minstd_rand signs(1);
                              for (Index column = 0; column < rows.cols(); ++column)
                                  sketch.col(column % count) +=
                                      ((signs() & 256U) != 0 ? 1.0 : -1.0) * rows.col(column);
                              addInnerProducts(sum, rows, sketch);
                          }).cast<Complex>();
    orthonormalise(range);
    orthonormalise(range);
    const Matrix basis = range.real();
    Matrix mixtures = Matrix::Zero(columns.rows(), count);
    forEach(pieces, [&](Index piece) {
        addProduct(mixtures.middleRows(piece * rowsAtOnce, rowsOf(piece).rows()), rowsOf(piece), basis);
    });
    return mixtures;
}

} // namespace

Curves compressed(const Curves& curves)
{
    const Index inputs = curves.inputs;
    const Index lines = curves.lines();
    std::map<std::vector<bool>, std::vector<Index>> kinds;
    for (Index output = 0; output < curves.outputs(); ++output) {
        std::vector<bool> present(inputs);
        for (Index input = 0; input < inputs; ++input)
            present[input] = (curves.weight.col(output * inputs + input).array() > 0).any();
        kinds[present].push_back(output);
    }
    kinds.erase(std::vector<bool>(inputs));

    Curves few{.omega = curves.omega,
               .inputs = inputs,
               .groups = {0},
               .sharedLines = curves.sharedLines,
               .tick = curves.tick};
    few.weight.setZero(lines, inputs * std::ssize(kinds));
    for (const auto& [present, outputs] : kinds) {
        const auto count = std::ssize(outputs);
        Eigen::ArrayXd weight = Eigen::ArrayXd::Zero(lines * inputs);
        ComplexMatrix values = ComplexMatrix::Zero(lines * inputs, count);
        for (Index place = 0; place < count; ++place) {
            curves.tick();
            const double scale = usualWeight(curves, outputs[place]);
            for (Index input = 0; input < inputs; ++input)
                if (present[input])
                    takeEntry(curves, outputs[place] * inputs + input, scale, &values(input * lines, place),
                              &weight[input * lines]);
        }
        weight = (weight > 0).select((static_cast<double>(count) / weight).sqrt(), 0);
        const Index kept =
            std::min(count, (leadingOutputs * count + curves.outputs() - 1) / curves.outputs());
        if (kept < count) {
            const Eigen::ArrayXd both = weight.transpose().replicate(2, 1).reshaped();
            asReal(values).array().colwise() *= both;
            const Matrix mixtures = leadingMixtures(asReal(values), kept);
            values.resize(lines * inputs, kept);
            asReal(values) = mixtures.array().colwise() * (both > 0).select(both.inverse(), 0).eval();
        }
        few.weight.middleCols(few.groupCount() * inputs, inputs) = weight.reshaped(lines, inputs);
        few.x.conservativeResize(lines, few.x.cols() + kept * inputs);
        few.x.rightCols(kept * inputs) = values.reshaped(lines, kept * inputs);
        few.groups.push_back(few.groups.back() + kept);
    }
    return few;
}

} // namespace pagefit::modal
