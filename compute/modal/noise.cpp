#include "compute/modal/noise.h"

#include "compute/base/order_statistics.h"

#include <array>
#include <numbers>

namespace pagefit::modal {
namespace {

using Values = Eigen::ArrayXd;

/// Normal equations keep half the digits, so no value counts as more exact than this.
constexpr double leastRelativeError = 1e-8;

/// The mean of the values that are not NaN, from `reach` places before each to as many after it.
Values meanAround(const Values& values, Index reach)
{
    // A running sum would lose the small values that follow a great one.
    const Values known = values.isNaN().select(0, values);
    const Values ones = (!values.isNaN()).cast<double>();
    Values sums = known;
    Values counts = ones;
    for (Index lag = 1, size = values.size() - 1; lag <= reach && size > 0; ++lag, --size) {
        sums.head(size) += known.tail(size);
        sums.tail(size) += known.head(size);
        counts.head(size) += ones.tail(size);
        counts.tail(size) += ones.head(size);
    }
    return sums / counts;
}

/// The median of each stretch of the values that are above 0, joined by straight lines of the logarithm.
Values runningMedian(const Values& values)
{
    // So many tell a standard error to about 15%. With few lines, a sixth of them must do.
    const Index length = std::clamp<Index>(values.size() / 6, 12, 40);
    const Index stretches = std::max<Index>(1, values.size() / length);
    std::vector<std::pair<double, double>> knots;
    for (Index stretch = 0; stretch < stretches; ++stretch) {
        const Index first = stretch * values.size() / stretches;
        const Index end = (stretch + 1) * values.size() / stretches;
        std::vector<double> known(&values[first], values.data() + end);
        std::erase_if(known, [](double value) { return !(value > 0); });
        if (!known.empty())
            knots.emplace_back(static_cast<double>(first + end - 1) / 2,
                               std::log(medianOf(std::move(known))));
    }
    if (knots.empty())
        return Values::Zero(values.size());
    Values logs(values.size());
    std::size_t next = 0;
    for (Index place = 0; place < values.size(); ++place) {
        const auto at = static_cast<double>(place);
        while (next < knots.size() && knots[next].first <= at)
            ++next;
        const auto& [from, low] = knots[next == 0 ? 0 : next - 1];
        const auto& [to, high] = knots[std::min(next, knots.size() - 1)];
        logs[place] = to > from ? low + (high - low) * (at - from) / (to - from) : low;
    }
    return logs.exp();
}

/// The squared differences of this `order` between lines that are `lag` apart. For values that are
/// independent at that lag, their mean is the variance.
Values squaredDifferences(const Curves& curves, Index entry, const ComplexVector& values, Index order,
                          Index lag)
{
    Eigen::ArrayXcd differences =
        (curves.weight.col(entry).array() == 0).select(Complex(NAN), values.array());
    double gain = 1;
    for (Index step = 1; step <= order; ++step) {
        const Index size = differences.size() - lag;
        differences = (differences.tail(size) - differences.head(size)).eval();
        gain *= static_cast<double>(4 * step - 2) / static_cast<double>(step);
    }
    Values squares = Values::Constant(values.size(), NAN);
    squares.segment(lag * order / 2, differences.size()) = differences.abs2() / gain;
    return squares;
}

/// How far apart lines must be to have errors of their own, as after a window. The differences of such noise
/// grow with the lag and then level off. Those of a response go on growing, and far more steeply.
Index lagOfNoise(const Curves& curves, const ComplexMatrix& values, Index order)
{
    constexpr std::array<Index, 4> lags{1, 2, 4, 8};
    // Errors that 4 lines share alike have 7 times the variance of their roughness.
    constexpr double greatestRise = 16;
    // Under Hann's window they have 3 times, and independent ones once.
    constexpr double leastRise = 2;
    // Twice the lag doubles the differences of errors that wander, and leaves those of independent ones.
    constexpr double stillRising = 1.5;
    constexpr double levelling = 2;
    if (curves.lines() < 4 * order * lags.back())
        return 1;
    std::array<std::vector<double>, lags.size()> rises;
    for (const std::size_t sampled : spreadIndices(values.cols(), 12)) {
        const auto entry = static_cast<Index>(sampled);
        Values first;
        for (std::size_t index = 0; index < lags.size(); ++index) {
            const Values usual =
                runningMedian(squaredDifferences(curves, entry, values.col(entry), order, lags.at(index)));
            if (index == 0)
                first = usual;
            for (const std::size_t line : spreadIndices(curves.lines(), 64))
                if (const auto at = static_cast<Index>(line); first[at] > 0)
                    rises.at(index).push_back(usual[at] / first[at]);
        }
    }
    if (rises.front().empty())
        return 1;
    std::array<double, lags.size()> rise{};
    std::ranges::transform(rises, rise.begin(),
                           [](std::vector<double>& all) { return medianOf(std::move(all)); });
    for (const std::size_t index : {2U, 1U})
        if (const double own = rise.at(index); own > leastRise && own < greatestRise &&
                                               own > stillRising * rise.at(index - 1) &&
                                               rise.at(index + 1) < levelling * own)
            return lags.at(index);
    return 1;
}

/// Towards 0 Hz the noise of most sensors rises faster than a running median follows, as steeply as a double
/// integration makes it. Where the first lines are twice as rough as is usual there, this bounds its
/// variance. It is for a residual alone, since a response is often rough there too.
Values noiseNearZero(const Curves& curves, const Values& squares)
{
    constexpr std::size_t witnesses = 8;
    const Eigen::Map<const Values> omega(curves.omega.data(), curves.lines());
    double sum = 0;
    std::vector<double> scaled;
    // On under 100 lines the witnesses are too great a part, and a zoom or a logarithmic axis has none near
    // 0.
    const bool startsAtZero = omega[0] < 0.01 && omega[0] < 4 * curves.spacingAt(0);
    if (startsAtZero)
        for (Index line = 0; line < squares.size() && scaled.size() < witnesses; ++line)
            if (squares[line] > 0) {
                sum += squares[line];
                scaled.push_back(squares[line] * std::pow(omega[line], 4));
            }
    if (!(sum > 2 * witnesses * runningMedian(squares)[0] / std::numbers::ln2))
        return Values::Zero(omega.size());
    // So few lines can understate it fourfold.
    return 4 * medianOf(std::move(scaled)) / std::numbers::ln2 / omega.square().square();
}

/// One entry's roughness, and the sizes that its noise may follow.
class Roughness {
public:
    /// Differences of this `order` are taken of `values`.
    Roughness(const Curves& curves, Index entry, const ComplexVector& values, Index order, Index lag)
        : m_missing(curves.weight.col(entry).array() == 0),
          m_squares(squaredDifferences(curves, entry, values, order, lag))
    {
        m_own = meanAround(m_missing.select(NAN, curves.x.col(entry).array().abs2()), 1);
        m_usual = runningMedian(m_own);
    }

    /// For noise of which this share is in proportion to the response, and the rest smooth along the lines.
    [[nodiscard]] Values variances(double share, double mostError = INFINITY) const
    {
        const Values sizes = share * m_own + (1 - share) * m_usual;
        // The median of a squared modulus is ln 2 of its mean.
        return sizes * (runningMedian(m_squares / sizes) / std::numbers::ln2)
                           .max(std::pow(leastRelativeError, 2))
                           .min(mostError * mostError);
    }
    /// The lower, the likelier that share is. A spike counts as little as under Student's law.
    [[nodiscard]] double costOf(double share) const
    {
        const Values variance = variances(share);
        const Values costs = variance.log() + 5 * (1 + m_squares / (4 * variance)).log();
        return costs.isFinite().select(costs, 0).sum();
    }
    [[nodiscard]] Values weights(double share, double mostError = INFINITY) const
    {
        const Values variance = variances(share, mostError);
        return (!m_missing && variance > 0).select(variance.rsqrt(), 0);
    }
    [[nodiscard]] const Values& squares() const { return m_squares; }

private:
    Eigen::Array<bool, Eigen::Dynamic, 1> m_missing;
    Values m_squares;
    Values m_own;
    Values m_usual;
};

/// Standard errors from few rows are noisy themselves, and a line that is lucky would count too much.
bool areRough(const Values& errors)
{
    std::vector<double> bends;
    for (const std::size_t place : spreadIndices(errors.size() - 2, 127))
        if (const auto line = static_cast<Index>(place); errors.segment<3>(line).allFinite())
            bends.push_back(
                std::abs(std::log(errors[line] / errors[line + 1] * errors[line + 2] / errors[line + 1])));
    // That is the median for about 30 degrees of freedom.
    return medianOf(std::move(bends)) > 0.15;
}

} // namespace

void weighByErrors(Curves& curves, Index entry)
{
    Values errors = curves.weight.col(entry);
    // A value that claims to be exact must not outweigh all the others.
    if ((errors == 0).any())
        errors = (errors == 0).select(runningMedian(errors), errors);
    for (Index line = 0; line < errors.size(); ++line)
        if (const double least = std::pow(leastRelativeError, 2) * (std::norm(curves.x(line, entry)) + 1e-12);
            errors[line] * errors[line] < least)
            errors[line] = std::sqrt(least);
    if (areRough(errors))
        errors = errors.isNaN().select(NAN, meanAround(errors.log(), 4).exp().max(errors / 2)).eval();
    for (Index line = 0; line < errors.size(); ++line)
        curves.weight(line, entry) = errors[line] > 0 ? 1 / errors[line] : 0;
}

void weighByRoughness(Curves& curves)
{
    // On few lines the response itself is rough, and must not pass for noise altogether.
    constexpr double mostRelativeError = 0.2;
    constexpr Index order = 4;
    const Index lag = lagOfNoise(curves, curves.x, order);
    curves.sharedLines = std::max(curves.sharedLines, static_cast<double>(lag));
    forEach(curves.x.cols(), [&](Index entry) {
        curves.weight.col(entry) =
            Roughness(curves, entry, curves.x.col(entry), order, lag).weights(0.5, mostRelativeError);
    });
}

double weighByRoughness(Curves& curves, const ComplexMatrix& residual)
{
    constexpr Index order = 2;
    constexpr std::array shares{0.0, 0.03, 0.2, 0.5, 0.9};
    const Index lag = lagOfNoise(curves, residual, order);
    curves.sharedLines = std::max(curves.sharedLines, static_cast<double>(lag));
    std::array<double, shares.size()> costs{};
    for (const std::size_t sampled : spreadIndices(residual.cols(), 12)) {
        const auto entry = static_cast<Index>(sampled);
        const Roughness roughness(curves, entry, residual.col(entry), order, lag);
        for (std::size_t index = 0; index < shares.size(); ++index)
            costs.at(index) += roughness.costOf(shares.at(index));
    }
    const double share = shares.at(std::ranges::min_element(costs) - costs.begin());
    Vector rises(residual.cols());
    forEach(residual.cols(), [&](Index entry) {
        curves.tick();
        const Roughness roughness(curves, entry, residual.col(entry), order, lag);
        const Values weights =
            roughness.weights(share).min(noiseNearZero(curves, roughness.squares()).rsqrt());
        rises[entry] = (weights > 0).select((weights / curves.weight.col(entry).array()).log(), 0).mean();
        curves.weight.col(entry) = weights;
    });
    return std::exp(rises.mean());
}

Matrix weightsWithinRange(const Curves& curves)
{
    // They square it, and need two digits beside.
    constexpr double leastShare = 1e-7;
    Matrix weights = curves.weight;
    for (Index entry = 0; entry < weights.cols(); ++entry)
        weights.col(entry) = weights.col(entry).cwiseMin(
            1 / (leastShare * std::sqrt(curves.x.col(entry).cwiseAbs2().maxCoeff())));
    return weights;
}

} // namespace pagefit::modal
