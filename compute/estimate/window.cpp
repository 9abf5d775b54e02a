#include "compute/estimate/window.h"

#include "compute/base/parallel.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

/// c0 - c1 cos(x) + c2 cos(2x) - ..., with x going once round.
double cosineSum(std::initializer_list<double> coefficients, double position)
{
    double sum = 0;
    double order = 0;
    double sign = 1;
    for (const double coefficient : coefficients) {
        sum += sign * coefficient * std::cos(2 * std::numbers::pi * order * position);
        order += 1;
        sign = -sign;
    }
    return sum;
}

double windowAt(Window window, double position, double end)
{
    switch (window) {
    case Window::Hann:
        return cosineSum({0.5, 0.5}, position);
    case Window::FlatTop:
        return cosineSum({0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}, position);
    case Window::Exponential:
        return std::pow(end, position);
    case Window::None:
        break;
    }
    return 1;
}

/// Sums term(0) to term(count - 1) in eight lanes, so that the additions do not wait for each other.
template <class Term>
double sumOfTerms(std::size_t count, Term term)
{
    std::array<double, 8> lanes{};
    std::size_t i = 0;
    for (; i + lanes.size() <= count; i += lanes.size())
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < 8; ++lane)
            lanes[lane] += term(i + lane);
    for (; i < count; ++i)
        lanes[0] += term(i);
    return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

} // namespace

std::vector<double> windowValues(Window window, std::size_t length, double end)
{
    std::vector<double> values(length);
    parallelFor(length, 2048, [&](std::size_t begin, std::size_t stop) {
        for (std::size_t i = begin; i < stop; ++i)
            values[i] = windowAt(window, static_cast<double>(i) / static_cast<double>(length), end);
    });
    return values;
}

double overlapWidening(std::span<const double> window, std::size_t hop, std::size_t segments)
{
    const auto overlapAt = [&](std::size_t shift) {
        return sumOfTerms(window.size() - shift,
                          [&](std::size_t i) { return window[i] * window[i + shift]; });
    };
    const double energy = overlapAt(0);
    double variance = 1;
    for (std::size_t j = 1; j < segments && j * hop < window.size(); ++j)
        variance += 2 * std::pow(overlapAt(j * hop) / energy, 2);
    return std::sqrt(variance);
}

void prepareSegment(std::span<const double> samples, Detrend detrend, std::span<const double> window,
                    std::span<double> prepared)
{
    const std::size_t count = samples.size();
    const auto length = static_cast<double>(count);
    // Summing differences from the first sample takes a constant channel to exactly zero.
    const double mean = detrend == Detrend::None ? 0 : samples[0] + sumOfTerms(count, [&](std::size_t i) {
                                                                        return samples[i] - samples[0];
                                                                    }) / length;
    if (detrend != Detrend::Linear) {
        if (window.empty())
            std::ranges::transform(samples, prepared.begin(), [mean](double value) { return value - mean; });
        for (std::size_t i = 0; i < window.size(); ++i)
            prepared[i] = (samples[i] - mean) * window[i];
        return;
    }
    const auto fromMiddle = [&](std::size_t i) { return static_cast<double>(i) - (length - 1) / 2; };
    const double slope =
        sumOfTerms(count, [&](std::size_t i) { return fromMiddle(i) * (samples[i] - mean); }) /
        (length * (length * length - 1) / 12);
    for (std::size_t i = 0; i < count; ++i)
        prepared[i] = (samples[i] - mean - slope * fromMiddle(i)) * (window.empty() ? 1 : window[i]);
}

} // namespace pagefit
