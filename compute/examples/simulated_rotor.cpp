#include "compute/examples/simulated_rotor.h"

#include "compute/base/parallel.h"
#include "compute/examples/noise.h"

#include <numbers>

namespace pagefit {
namespace {

constexpr double rotorTurn = 2 * std::numbers::pi;
constexpr std::size_t rotorPeriod = 4096;

struct ShaftMode {
    double hertz; ///< at rest and without the magnets
    double gyroscopy;
    std::array<double, 2> atMagnets;
    std::array<double, 2> atSensors;
};

/// Translation, tilt and two bendings.
constexpr std::array<ShaftMode, 4> shaftModes{{{0, 0, {1, 1}, {1, 1}},
                                               {0, 0.12, {-1.05, 0.95}, {-1.3, 1.2}},
                                               {205, 0.18, {0.7, 0.6}, {0.95, 0.8}},
                                               {540, 0.22, {-0.5, 0.6}, {-0.75, 0.8}}}};
constexpr double shaftMass = 10;     // kg
constexpr double magnetPull = 1.6e5; // N/m
constexpr double forceInAmpere = 50; // N/A

/// Each as x + iy: the places of the modes in µm, their velocities, and the currents of the two magnets.
using ShaftState = std::array<Complex, 10>;

ShaftState slopeOf(const ShaftState& state, double spin)
{
    ShaftState slope{};
    std::array<Complex, 2> forces;
    for (std::size_t magnet = 0; magnet < 2; ++magnet) {
        Complex place;
        for (std::size_t mode = 0; mode < 4; ++mode)
            place += shaftModes[mode].atMagnets[magnet] * state[mode];
        // The magnets of x are a little stronger than those of y.
        const Complex force = magnetPull * place + 1e6 * forceInAmpere * state[8 + magnet];
        forces[magnet] = force + 0.02 * std::conj(force);
    }
    for (std::size_t mode = 0; mode < 4; ++mode) {
        const auto& [hertz, gyroscopy, atMagnets, atSensors] = shaftModes[mode];
        const double omega = rotorTurn * hertz;
        slope[mode] = state[4 + mode];
        slope[4 + mode] = (atMagnets[0] * forces[0] + atMagnets[1] * forces[1]) / shaftMass -
                          omega * omega * state[mode] -
                          Complex(2 * 0.012 * omega, -gyroscopy * spin) * state[4 + mode];
    }
    return slope;
}

/// One sample later, with the currents held: the series of the matrix exponential.
ShaftState advanced(ShaftState state, double spin)
{
    constexpr int terms = 12;
    ShaftState term = state;
    for (int power = 1; power <= terms; ++power) {
        term = slopeOf(term, spin);
        for (std::size_t index = 0; index < state.size(); ++index)
            state[index] += term[index] /= power * SimulatedRotor::rate;
    }
    return state;
}

/// One period, of 0.25 A rms, with every line from 2 to 900 Hz.
std::vector<double> rotorMultisine(Noise& noise)
{
    constexpr std::size_t lowest = 2;
    constexpr std::size_t highest = 900;
    std::vector<double> cosine(rotorPeriod);
    for (std::size_t sample = 0; sample < rotorPeriod; ++sample)
        cosine[sample] = 0.25 * std::sqrt(2.0 / (highest - lowest + 1)) *
                         std::cos(rotorTurn * static_cast<double>(sample) / rotorPeriod);
    std::vector<double> signal(rotorPeriod);
    for (std::size_t line = lowest; line <= highest; ++line)
        for (std::size_t sample = 0, at = noise(); sample < rotorPeriod; ++sample, at += line)
            signal[sample] += cosine[at % rotorPeriod];
    return signal;
}

void recordRun(const SimulatedRotor& rotor, std::size_t run, Recording& recording)
{
    constexpr std::array<double, 2> proportional{0.0072, 0.0076}; // A/µm
    constexpr double derivative = 2.1e-5 * SimulatedRotor::rate;  // A/µm of change in a sample
    const std::array<Complex, 2> unbalance{std::polar(1.2e-7, 0.4), std::polar(0.8e-7, 2.9)}; // A s²
    const std::array<Complex, 2> runOut{std::polar(0.8, 1.3), std::polar(0.6, 5.0)};          // µm
    const double spin = rotorTurn * rotor.speed / 60;
    const double tones = rotor.speed == 0 ? 0 : rotor.unbalance;
    Noise noise(rotor.seed, run + 4 * static_cast<std::uint64_t>(std::abs(rotor.speed)));
    const std::vector<double> multisine = rotorMultisine(noise);
    ShaftState state{};
    std::array<Complex, 2> before{};
    double angle = rotorTurn * noise.uniform();
    // The first period lets the loop settle.
    for (std::size_t step = 0; step < rotorPeriod + recording.samples; ++step) {
        const Complex turning = std::polar(1.0, angle);
        angle +=
            spin / SimulatedRotor::rate *
            (1 + rotor.drift * (static_cast<double>(step) / static_cast<double>(recording.samples) - 0.75));
        for (std::size_t bearing = 0; bearing < 2; ++bearing) {
            Complex sensed =
                0.05 * noise.complexNormal() + tones * runOut[bearing] * turning * (1.0 + 0.3 * turning);
            for (std::size_t mode = 0; mode < 4; ++mode)
                sensed += shaftModes[mode].atSensors[bearing] * state[mode];
            const Complex added = run / 2 != bearing ? 0.0
                                                     : multisine[step % rotorPeriod] *
                                                           (run % 2 == 0 ? Complex(1) : Complex(0, 1));
            const Complex current =
                added - proportional[bearing] * sensed - derivative * (sensed - before[bearing]);
            before[bearing] = sensed;
            state[8 + bearing] =
                current + 0.005 * noise.complexNormal() + tones * spin * spin * unbalance[bearing] * turning;
            const std::array values{current + 0.001 * noise.complexNormal(), sensed, added};
            for (std::size_t role = 0; role < 3 && step >= rotorPeriod; ++role) {
                auto& channels = role == 0   ? recording.inputs
                                 : role == 1 ? recording.outputs
                                             : recording.references;
                const std::size_t at = run * recording.samples + step - rotorPeriod;
                channels[2 * bearing].samples[at] = values[role].real();
                channels[2 * bearing + 1].samples[at] = values[role].imag();
            }
        }
        state = advanced(state, spin);
    }
}

} // namespace

Recording SimulatedRotor::record() const
{
    Recording recording{rate, 4 * rotorPeriod, axes.size()};
    recording.speed = speed;
    for (const std::string axis : axes)
        for (const auto& [role, name, unit] : {std::tuple{&recording.inputs, "current_", "A"},
                                               {&recording.outputs, "position_", "µm"},
                                               {&recording.references, "excitation_", "A"}})
            role->push_back({{name + axis, unit}, Buffer<double>(recording.runs * recording.samples)});
    parallelFor(recording.runs, 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t run = begin; run < end; ++run)
            recordRun(*this, run, recording);
    });
    return recording;
}

} // namespace pagefit
