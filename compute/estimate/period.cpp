#include "compute/estimate/period.h"

#include "compute/estimate/real_fft.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

namespace pagefit {
namespace {

/// The correlation of the signal with itself, over the part that overlaps, for lags up to half its length.
std::vector<double> selfCorrelation(std::span<const double> samples)
{
    const std::size_t count = samples.size();
    const std::size_t length = std::bit_ceil(count + count / 2);
    const auto padded = makeFftArray<double>(length);
    const auto lines = makeFftArray<Complex>(length / 2 + 1);
    const double mean = std::reduce(samples.begin(), samples.end()) / static_cast<double>(count);
    std::vector<double> energyBefore(count + 1);
    std::fill_n(padded.get(), length, 0);
    for (std::size_t i = 0; i < count; ++i) {
        padded[i] = samples[i] - mean;
        energyBefore[i + 1] = energyBefore[i] + padded[i] * padded[i];
    }
    // The power spectrum is real and even, so the forward transform also takes it back.
    const RealFft fft(length);
    fft.run(padded.get(), lines.get());
    for (std::size_t i = 0; i < length; ++i)
        padded[i] = std::norm(lines[std::min(i, length - i)]) / static_cast<double>(length);
    fft.run(padded.get(), lines.get());

    std::vector<double> correlation(count / 2 + 1);
    for (std::size_t lag = 0; lag < correlation.size(); ++lag) {
        const double head = energyBefore[count - lag];
        const double tail = energyBefore[count] - energyBefore[lag];
        // By the mean of the two energies, so that a fading copy is no repeat.
        correlation[lag] = 2 * lines[lag].real() / (head + tail);
    }
    return correlation;
}

} // namespace

std::optional<std::size_t> findPeriod(std::span<const double> samples)
{
    const std::vector<double> correlation = selfCorrelation(samples);
    // Any smooth signal resembles itself a few samples on.
    const auto apart = std::ranges::find_if(correlation, [](double value) { return value < 0.5; });
    const auto best = std::max_element(apart, correlation.end());
    if (best == correlation.end() || !(*best > 0.99))
        return std::nullopt;
    // Noise decides among the multiples of the period, so take the first peak that is nearly as high.
    const double nearly = std::min(*best, 1 - 3 * (1 - *best)) - 1e-9;
    auto peak = std::find_if(apart, best, [nearly](double value) { return value >= nearly; });
    while (peak != best && *(peak + 1) > *peak)
        ++peak;
    return static_cast<std::size_t>(peak - correlation.begin());
}

} // namespace pagefit
