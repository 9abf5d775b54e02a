#pragma once

#include "compute/examples/noise.h"
#include "compute/fit/fitter.h"
#include "compute/response/bands.h"
#include "tests/compute/estimated.h"

#include <numbers>
#include <utility>

/// Simulated measurements of a structure whose response is known.
namespace pagefit {

using Samples = Buffer<double>;
/// Makes one run of one input.
using TestDrive = std::function<Samples(Noise&)>;

struct TestRig {
    static constexpr double rate = 1000;
    static constexpr std::array<double, 3> modeHertz{47, 141, 288};

    std::size_t size = 1; ///< inputs, and outputs
    std::size_t runs = 1;
    double damping = 0.03;
    double noise = 0.03; ///< on the outputs, beside their deviation
    std::size_t delay = 0;
    std::size_t settling = 0; ///< samples that pass before the recording starts
    double cubic = 0;
    std::uint64_t seed = 1;

    [[nodiscard]] Complex pole(std::size_t mode) const
    {
        return std::exp(2 * std::numbers::pi * modeHertz.at(mode) / rate * Complex(-damping, 1));
    }
    static double shape(std::size_t mode, std::size_t place)
    {
        return std::cos(0.4 + 0.9 * mode * (place + 0.3) + place);
    }

    [[nodiscard]] Complex truth(double hertz, std::size_t input, std::size_t output) const
    {
        const Complex back = std::polar(1.0, -2 * std::numbers::pi * hertz / rate);
        Complex sum;
        for (std::size_t mode = 0; mode < modeHertz.size(); ++mode)
            sum += shape(mode, input) * shape(mode, output + 1) * std::norm(1.0 - pole(mode)) * back /
                   ((1.0 - pole(mode) * back) * (1.0 - std::conj(pole(mode)) * back));
        return sum * std::pow(back, static_cast<double>(delay));
    }

    [[nodiscard]] Samples respond(const std::vector<Samples>& inputs, std::size_t output) const
    {
        Samples sum(inputs.front().size(), 0.0);
        for (std::size_t mode = 0; mode < modeHertz.size(); ++mode) {
            const Complex p = pole(mode);
            double last = 0;
            double before = 0;
            for (std::size_t i = 1 + delay; i < sum.size(); ++i) {
                double force = 0;
                for (std::size_t input = 0; input < size; ++input) {
                    const double value = inputs[input][i - 1 - delay];
                    force += shape(mode, input) * (value + cubic * value * value * value);
                }
                before = std::exchange(last, std::norm(1.0 - p) * force + 2 * p.real() * last -
                                                 std::norm(p) * before);
                sum[i] += shape(mode, output + 1) * last;
            }
        }
        return sum;
    }

    [[nodiscard]] Recording record(const TestDrive& drive) const
    {
        Noise random(seed, 0);
        Recording recording{.rate = rate, .runs = runs};
        for (std::size_t place = 0; place < size; ++place) {
            recording.inputs.push_back({{"force " + std::to_string(place + 1), "N"}, {}});
            recording.outputs.push_back({{"motion " + std::to_string(place + 1), "m"}, {}});
        }
        for (std::size_t run = 0; run < runs; ++run) {
            std::vector<Samples> inputs(size);
            std::ranges::generate(inputs, [&] { return drive(random); });
            recording.samples = inputs.front().size() - settling;
            const auto keep = [&](const Samples& all, TimeSeries& series) {
                series.samples.own().insert(series.samples.end(),
                                            all.begin() + static_cast<std::ptrdiff_t>(settling), all.end());
            };
            for (std::size_t place = 0; place < size; ++place) {
                keep(inputs[place], recording.inputs[place]);
                keep(respond(inputs, place), recording.outputs[place]);
            }
        }
        for (std::size_t place = 0; place < size; ++place) {
            addNoise(recording.inputs[place].samples, 1e-4, random);
            addNoise(recording.outputs[place].samples, noise, random);
        }
        return recording;
    }

    static void addNoise(Samples& samples, double share, Noise& random)
    {
        double squares = 0;
        for (const double sample : samples)
            squares += sample * sample;
        for (double& sample : samples)
            sample += share * std::sqrt(squares / static_cast<double>(samples.size())) * random.normal();
    }
};

inline TestDrive whiteDrive(std::size_t count)
{
    return [count](Noise& random) {
        Samples samples(count);
        std::ranges::generate(samples, [&] { return random.normal(); });
        return samples;
    };
}

/// Random phases on the lines from 3 to a third of the period, at unit power.
inline TestDrive multisineDrive(std::size_t period, std::size_t periods)
{
    return [=](Noise& random) {
        Samples samples(period * periods, 0.0);
        for (std::size_t line = 3; line < period / 3; ++line) {
            const double phase = random.uniform();
            for (std::size_t i = 0; i < period; ++i)
                samples[i] += std::sqrt(6.0 / period) *
                              std::cos(2 * std::numbers::pi * (phase + 1.0 * line * i / period));
        }
        for (std::size_t i = period; i < samples.size(); ++i)
            samples[i] = samples[i - period];
        return samples;
    };
}

/// From 10 to 350 Hz.
inline TestDrive sweepDrive(std::size_t count, std::size_t silence = 0)
{
    return [=](Noise& /*random*/) {
        Samples samples(count + 2 * silence, 0.0);
        for (std::size_t i = 0; i < count; ++i)
            samples[silence + i] = std::sin(2 * std::numbers::pi * i * (0.01 + 0.17 * i / count));
        return samples;
    };
}

/// 40 tones at a constant ratio, from 20 Hz on, each at a random amplitude and of either sign.
inline TestDrive steppedDrive()
{
    return [](Noise& random) {
        Samples samples;
        for (int step = 0; step < 40; ++step) {
            const double amplitude = 0.5 + random.uniform();
            const double phase = random.uniform();
            for (int i = 0; i < 2400 - 20 * step; ++i)
                samples.push_back(
                    amplitude * std::sin(2 * std::numbers::pi * (phase + 0.02 * std::pow(1.075, step) * i)));
        }
        return samples;
    };
}

inline TestDrive hammerDrive(std::size_t count, std::vector<std::size_t> onsets)
{
    return [count, onsets = std::move(onsets)](Noise& random) {
        Samples samples(count, 0.0);
        for (const std::size_t onset : onsets) {
            samples[onset + 1] = 0.7 + 0.6 * random.uniform();
            samples[onset] = samples[onset + 2] = 0.25 * samples[onset + 1];
        }
        return samples;
    };
}

/// From one level to another, at a random time in the first third.
inline TestDrive stepDrive(std::size_t count)
{
    return [count](Noise& random) {
        Samples samples(count, 0.0);
        std::fill(samples.begin() + static_cast<std::ptrdiff_t>((0.02 + 0.3 * random.uniform()) * count),
                  samples.end(), 1 + random.uniform());
        return samples;
    };
}

struct Measured {
    std::shared_ptr<const Batch> batch;
    Fit fit;

    Measured(Batch pages, const FitOptions& options = {}, const std::string& solver = "cpu")
        : batch(std::make_shared<const Batch>(std::move(pages))), fit(Fitter(batch, solver).fit(options))
    {
    }
    Measured(const Recording& recording, const SpectrumSettings& settings, const FitOptions& options = {},
             const std::string& solver = "cpu")
        : Measured(estimated(recording, settings).batch, options, solver)
    {
    }

    /// The kinds of the faults and cautions of the measurement that people are shown.
    [[nodiscard]] std::string alarms() const
    {
        std::string kinds;
        for (const Finding& finding : fit.summary.findings)
            if (finding.isWarning() && !finding.folded && finding.severity != Severity::Note)
                kinds += (kinds.empty() ? "" : " ") + std::string(codeOf(finding.kind));
        return kinds;
    }

    struct Score {
        double error = 0;    ///< over the whole curve, where the peaks count most
        double coverage = 0; ///< of the 95% discs
    };

    /// On the excited lines from 15 to 320 Hz.
    [[nodiscard]] Score against(const TestRig& rig, double gain = 1) const
    {
        const Buffer<double> radii = confidenceRadii(fit);
        double off = 0;
        double all = 0;
        double covered = 0;
        double count = 0;
        for (std::size_t page = 0; page < fit.shape.pages; ++page)
            for (std::size_t entry = 0; entry < rig.size * rig.size; ++entry) {
                if (fit.excited[page] == 0 || batch->axis[page] < 15 || batch->axis[page] > 320)
                    continue;
                const std::size_t input = entry % rig.size;
                const std::size_t output = entry / rig.size;
                const Complex truth = gain * rig.truth(batch->axis[page], input, output);
                const double distance = std::abs(fit.x[fit.entry(page, input, output)] - truth);
                off += distance * distance;
                all += std::norm(truth);
                covered += distance <= radii[fit.entry(page, input, output)] ? 1 : 0;
                ++count;
            }
        return {std::sqrt(off / all), covered / count};
    }
};

inline const SpectrumSettings automatically{.method = "auto"};
inline const SpectrumSettings bySegments{.method = "segments"};

} // namespace pagefit
