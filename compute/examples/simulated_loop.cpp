#include "compute/examples/simulated_loop.h"

#include "compute/examples/noise.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace pagefit {
namespace {

constexpr double loopStep = 1 / SimulatedLoop::rate;
constexpr double radiansPerTurn = 2 * std::numbers::pi;

/// y[t + 1] = a1 y[t] + a2 y[t - 1] + b force[t], with y in µm and the force as a current in A.
struct RotorMode {
    double a1;
    double a2;
    double b;
    double now = 0;
    double before = 0;

    void advance(double force) { before = std::exchange(now, a1 * now + a2 * before + b * force); }
    [[nodiscard]] Complex response(Complex z) const { return b * z / (z * z - a1 * z - a2); }
};

/// The rigid rotor, which the magnets pull off centre, and its first bending mode.
std::array<RotorMode, 2> rotorModes(std::size_t axis)
{
    constexpr double acceleration = 1e7 * loopStep * loopStep; // 50 N/A on 5 kg
    const double pull = radiansPerTurn * 25 * loopStep;
    const double bending = radiansPerTurn * (420 + 130 * static_cast<double>(axis % 4)) * loopStep;
    const double decay = std::exp(-0.02 * bending);
    return {{{2 * std::cosh(pull), -1, acceleration},
             {2 * decay * std::cos(bending), -decay * decay, 0.3 * acceleration}}};
}

/// The share of a coil's force that acts along an axis.
double coilCoupling(std::size_t axis, std::size_t coil)
{
    if (axis == coil)
        return 1;
    const double distance = static_cast<double>(coil) - static_cast<double>(axis);
    return 0.15 / (distance * std::abs(distance));
}

std::vector<TimeSeries> makeLoopSeries(const SimulatedLoop& loop, std::string_view name,
                                       const std::string& unit)
{
    std::vector<TimeSeries> channels(loop.axes);
    for (std::size_t axis = 0; axis < loop.axes; ++axis) {
        const std::string suffix = loop.axes <= 3 ? std::string(1, "xyz"[axis]) : std::to_string(axis + 1);
        channels[axis].channel = {fmt::format("{}_{}", name, suffix), unit};
        channels[axis].samples.resize(loop.samples);
    }
    return channels;
}

} // namespace

Recording SimulatedLoop::record() const
{
    constexpr double proportional = 0.0123;      // A/µm
    constexpr double derivative = 3.8e-5 * rate; // A/µm of change in a step
    constexpr double testSignal = 0.1;           // A
    constexpr double disturbance = 0.02;         // A, below its corner near 150 Hz
    constexpr double disturbanceMemory = 0.8;
    constexpr double sensorNoise = 0.003; // µm
    constexpr std::size_t settling = 2048;

    Recording recording{.rate = rate,
                        .samples = samples,
                        .inputs = makeLoopSeries(*this, "current", "A"),
                        .outputs = makeLoopSeries(*this, "displacement", "µm"),
                        .references = makeLoopSeries(*this, "excitation", "A")};
    Noise noise(seed, 0);
    std::vector<std::array<RotorMode, 2>> modes;
    for (std::size_t axis = 0; axis < axes; ++axis)
        modes.push_back(rotorModes(axis));
    std::vector<double> sensed(axes);
    std::vector<double> current(axes);
    std::vector<double> shake(axes);

    for (std::size_t step = 0; step < settling + samples; ++step) {
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const double position = modes[axis][0].now + modes[axis][1].now + sensorNoise * noise.normal();
            const double injected = testSignal * noise.normal();
            current[axis] = injected - proportional * position - derivative * (position - sensed[axis]);
            sensed[axis] = position;
            if (step >= settling) {
                recording.inputs[axis].samples[step - settling] = current[axis];
                recording.outputs[axis].samples[step - settling] = position;
                recording.references[axis].samples[step - settling] = injected;
            }
        }
        for (std::size_t axis = 0; axis < axes; ++axis) {
            shake[axis] = std::lerp(disturbance * noise.normal(), shake[axis], disturbanceMemory);
            double force = shake[axis];
            for (std::size_t coil = 0; coil < axes; ++coil)
                force += coilCoupling(axis, coil) * current[coil];
            for (RotorMode& mode : modes[axis])
                mode.advance(force);
        }
    }
    return recording;
}

std::vector<Complex> SimulatedLoop::trueResponse(std::span<const double> frequencies) const
{
    std::vector<Complex> response;
    for (const double frequency : frequencies) {
        const Complex z = std::polar(1.0, radiansPerTurn * frequency * loopStep);
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const auto [rigid, bending] = rotorModes(axis);
            for (std::size_t coil = 0; coil < axes; ++coil)
                response.push_back(coilCoupling(axis, coil) * (rigid.response(z) + bending.response(z)));
        }
    }
    return response;
}

} // namespace pagefit
