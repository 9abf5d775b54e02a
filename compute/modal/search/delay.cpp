#include "compute/modal/search/delay.h"

#include <algorithm>
#include <numbers>

namespace pagefit::modal {
namespace {

/// The median over the band, from the lines that stand clear of the noise.
double phaseSlopeOf(const Curves& curves)
{
    const std::vector<Index> columns = curves.weightColumns();
    double slope = 0;
    // Neighbours tell the whole turns, and lines further apart refine the slope.
    for (Index stride = 1; stride == 1 || stride < curves.lines() / 16; stride *= 4) {
        std::vector<std::pair<double, double>> slopes;
        double span = 0;
        for (Index line = stride; line < curves.lines(); line += 1 + curves.lines() / 512) {
            const double step = curves.omega[line] - curves.omega[line - stride];
            Complex turn = 0;
            for (Index entry = 0; entry < curves.x.cols(); ++entry)
                turn += curves.x(line, entry) * std::conj(curves.x(line - stride, entry)) *
                        (curves.weight(line, columns[entry]) * curves.weight(line - stride, columns[entry]));
            if (step > 0 && std::norm(turn) > 16 * static_cast<double>(curves.x.cols())) {
                slopes.emplace_back(slope - std::arg(turn * std::polar(1.0, step * slope)) / step, step);
                span += step;
            }
        }
        std::ranges::sort(slopes);
        for (std::size_t index = 0; index < slopes.size() && span > 0; span -= 2 * slopes[index++].second)
            slope = slopes[index].first;
    }
    return slope;
}

/// Of the impulse responses at these times, with all lines brought to one size and the band's ends tapered.
Vector energiesAt(const Curves& curves, const Vector& times)
{
    const std::vector<Index> columns = curves.weightColumns();
    const Matrix responses =
        sumOverChunks(curves, 2 * times.size(), curves.x.cols(), [&](const Chunk& chunk, Matrix& sum) {
            ComplexMatrix values = curves.x.middleRows(chunk.first, chunk.count).array() *
                                   curves.weight(Eigen::seqN(chunk.first, chunk.count), columns).array();
            const Vector sizes = values.cwiseAbs2().rowwise().mean();
            ComplexMatrix turns(chunk.count, 2 * times.size());
            for (Index line = 0; line < chunk.count; ++line) {
                const double omega = curves.omega[chunk.first + line];
                const double taper =
                    std::sin(std::numbers::pi * (omega - curves.omega.front()) / (1 - curves.omega.front()));
                const double factor =
                    taper * curves.spacingAt(chunk.first + line) / std::sqrt(4 + sizes[line]);
                for (Index time = 0; time < times.size(); ++time) {
                    turns(line, 2 * time) = std::polar(factor, -omega * times[time]);
                    turns(line, 2 * time + 1) = Complex(0, 1) * turns(line, 2 * time);
                }
            }
            addInnerProducts(sum, asReal(turns), asReal(values));
        });
    return responses.rowwise().squaredNorm().reshaped(2, times.size()).colwise().sum().transpose();
}

} // namespace

LikelyDelay likelyDelayOf(const Curves& curves)
{
    // Through that taper a sudden start takes about so long to rise.
    const double rise = 4 / (1 - curves.omega.front());
    const double slope = phaseSlopeOf(curves);
    if (!(slope > rise))
        return {slope};
    constexpr Index mostTimes = 100;
    const Index count = std::min(mostTimes, static_cast<Index>(2 * slope / rise) + 1);
    const Vector times = Vector::LinSpaced(count, slope - static_cast<double>(count - 1) * rise / 2, slope);
    const Vector energies = energiesAt(curves, times);
    Index start = 0;
    while (energies[start] < energies.maxCoeff() / 2)
        ++start;
    return {std::min(slope, times[start] + rise / 2), energies[0] < energies.maxCoeff() / 10};
}

} // namespace pagefit::modal
