#include "compute/examples/plate.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/estimate/real_fft.h"
#include "compute/examples/noise.h"

#include <fmt/core.h>

#include <bit>
#include <numbers>

namespace pagefit {

SimulatedPlate::SimulatedPlate(Shape shape, std::uint64_t seed) : m_shape(shape), m_seed(seed)
{
    constexpr double length = 0.6;
    constexpr double width = 0.41;
    constexpr double mass = 2;
    if (shape.columns < 6 || shape.columns > maxPoints || shape.outputs > 4 || shape.pages < 257 ||
        shape.rows * shape.pages > 1 << 24)
        throw InputError("--shape: the plate takes hits x points x sensors x lines, with 6 points or more, "
                         "up to 4 sensors, "
                         "and from 257 lines to 16 million in all hits. Give a shape such as 3x63x2x1025.");
    // The last row may be short.
    const auto across =
        static_cast<std::size_t>(std::round(std::sqrt(1.4 * static_cast<double>(shape.columns))));
    const std::size_t rows = (shape.columns + across - 1) / across;
    m_geometry.unit = std::string("m");
    for (std::size_t point = 0; point < shape.columns; ++point) {
        const int node = static_cast<int>(point) + 1;
        const int below = node - static_cast<int>(across);
        m_geometry.nodes[node] = {length * shareOf(point % across, across - 1),
                                  width * shareOf(point / across, rows - 1), 0};
        m_truth.points.push_back({node, 3});
        if (point % across > 0 && below > 0)
            m_geometry.faces.insert({below - 1, below, node, node - 1});
    }
    m_sensors = {0, across - 1, (rows - 1) * across, across + 1};
    Noise noise(seed, 0);
    for (const auto& [m, n] :
         {std::pair{1, 0}, {0, 1}, {1, 1}, {2, 0}, {2, 1}, {0, 2}, {3, 0}, {1, 2}, {3, 1}}) {
        ModeShape mode{
            40 * (m * m + std::pow(n * length / width, 2)), 0.015 + 0.01 * noise.uniform(), {}, true};
        for (const auto& [node, place] : m_geometry.nodes)
            mode.values.emplace_back(std::sqrt((m > 0 && n > 0 ? 4 : 2) / mass) *
                                     std::cos(m * std::numbers::pi * place[0] / length) *
                                     std::cos(n * std::numbers::pi * place[1] / width));
        m_truth.modes.push_back(std::move(mode));
    }
}

Recording SimulatedPlate::record(std::size_t point) const
{
    // Each hit comes a little late, and still has this many samples to ring down in.
    const std::size_t row = 2 * (m_shape.pages - 1);
    const std::size_t room = row + row / 32;
    const std::size_t samples = m_shape.rows * room + room / 16;
    const std::size_t length = std::bit_ceil(samples + row);
    Noise noise(m_seed, point + 1);
    const auto values = makeFftArray<double>(length);
    std::fill_n(values.get(), length, 0);
    for (std::size_t hit = 0; hit < m_shape.rows; ++hit) {
        double* pulse = &values[hit * room + room / 16 + noise() % (row / 64)];
        pulse[1] = 80 + 60 * noise.uniform();
        pulse[0] = pulse[2] = 0.4 * pulse[1];
    }
    const auto noisy = [&](Channel channel, double level) {
        TimeSeries series{std::move(channel), Buffer<double>(samples)};
        for (std::size_t sample = 0; sample < samples; ++sample)
            series.samples[sample] = values[sample] + level * noise.normal();
        return series;
    };
    Recording recording{rate, samples};
    recording.inputs.push_back(noisy({"hammer", "N", m_truth.points[point].node, 3}, 0.02));
    const auto force = makeFftArray<Complex>(length / 2 + 1);
    const auto lines = makeFftArray<Complex>(length / 2 + 1);
    RealFft(length).run(values.get(), force.get());
    const RealFft backward(length, RealFft::Backward);
    for (std::size_t index = 0; index < m_shape.outputs; ++index) {
        const std::size_t sensor = m_sensors[index];
        for (std::size_t line = 0; line <= length / 2; ++line) {
            const double hertz = rate * shareOf(line, length);
            Complex accelerance;
            for (const ModeShape& mode : m_truth.modes)
                accelerance -= mode.values[point] * mode.values[sensor] * hertz * hertz /
                               Complex(mode.frequency * mode.frequency - hertz * hertz,
                                       2 * mode.damping * mode.frequency * hertz);
            lines[line] = force[line] * accelerance / static_cast<double>(length);
        }
        backward.run(lines.get(), values.get());
        recording.outputs.push_back(
            noisy({fmt::format("sensor{}", index + 1), "m/s²", m_truth.points[sensor].node, 3}, 0.5));
    }
    return recording;
}

} // namespace pagefit
