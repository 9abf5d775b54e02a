#include "compute/examples/bearing.h"

#include "compute/base/parallel.h"
#include "compute/examples/noise.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numbers>

namespace pagefit {
namespace {

constexpr double bearingLowHertz = 5;
constexpr double bearingHighHertz = 1205;
constexpr std::size_t bearingBadRow = 16;
constexpr std::size_t bearingSpikeCount = 8;

// Relative to the root mean square of an output.
constexpr double bearingNoise = 0.066;
constexpr double bearingHum = 0.45;
constexpr double bearingSpike = 2;

/// A resonance and the antiresonance beside it: 1 far below both.
Complex bendingMode(double hertz, double pole, double zero, double damping)
{
    const auto quadratic = [&](double natural) {
        const double ratio = hertz / natural;
        return Complex(1 - ratio * ratio, 2 * damping * ratio);
    };
    return quadratic(zero) / quadratic(pole);
}

/// Current for each displacement in A/µm, column-major: a lead controller with an amplifier and a delay, seen
/// through the rotor's bending modes. Gyroscopic coupling grows with frequency.
std::array<Complex, 4> bearingResponse(double hertz)
{
    const auto corner = [&](double cornerHertz) { return Complex(1, hertz / cornerHertz); };
    const Complex delay = std::polar(1.0, -2 * std::numbers::pi * hertz * 100e-6);
    const Complex controller = 0.012 * corner(70) / (corner(400) * corner(900)) * delay;
    const Complex x = controller * bendingMode(hertz, 182, 215, 0.02) * bendingMode(hertz, 640, 585, 0.015);
    const Complex y = controller * bendingMode(hertz, 196, 232, 0.025) * bendingMode(hertz, 820, 760, 0.015);
    const Complex coupling = 0.04 + Complex(0, 0.25 * hertz / 300) / corner(300);
    return {x, coupling * y, -coupling * x, y};
}

double bearingStep(std::size_t pages)
{
    return (bearingHighHertz - bearingLowHertz) / static_cast<double>(std::max<std::size_t>(pages - 1, 1));
}

/// The lines nearest to 50 Hz and its first odd harmonics.
std::vector<std::size_t> mainsPages(std::size_t pages)
{
    std::vector<std::size_t> found;
    for (const double hertz : {50, 150, 250, 350}) {
        const auto page =
            static_cast<std::size_t>(std::lround((hertz - bearingLowHertz) / bearingStep(pages)));
        if (found.empty() || found.back() != page)
            found.push_back(page);
    }
    return found;
}

/// One in each eighth of the pages.
std::vector<Spike> placeSpikes(std::size_t pages, const std::vector<std::size_t>& humPages, Noise noise)
{
    std::vector<Spike> spikes;
    const std::size_t stretch = pages / bearingSpikeCount;
    for (std::size_t part = 0; part < bearingSpikeCount && stretch > 0; ++part) {
        const std::size_t page = part * stretch + noise() % stretch;
        const std::size_t row = (bearingBadRow + 1 + noise() % (bearingShape.rows - 1)) % bearingShape.rows;
        if (!std::ranges::binary_search(humPages, page))
            spikes.push_back({page, row});
    }
    return spikes;
}

void fillBearingPage(BearingExample& example, std::size_t page, Noise noise)
{
    constexpr std::size_t m = bearingShape.rows;
    Batch& batch = example.batch;
    const double hertz = batch.axis[page];
    const std::array<Complex, 4> x = bearingResponse(hertz);
    std::ranges::copy(x, example.trueX.data() + page * x.size());

    const double micrometres = 20 / std::sqrt(1 + hertz / 200);
    const std::span a = std::span(batch.a).subspan(page * 2 * m, 2 * m);
    std::ranges::generate(a, [&] { return micrometres * noise.complexNormal(); });

    const double level = std::ranges::binary_search(example.humPages, page) ? bearingHum : bearingNoise;
    const auto spike = std::ranges::find(example.spikes, page, &Spike::page);
    for (std::size_t output = 0; output < 2; ++output) {
        const Complex first = x[2 * output];
        const Complex second = x[2 * output + 1];
        const double amperes = micrometres * std::sqrt(std::norm(first) + std::norm(second));
        Complex* b = batch.b.data() + (2 * page + output) * m;
        for (std::size_t row = 0; row < m; ++row) {
            // The bad experiment had a current probe with the wrong gain and phase.
            const Complex probe = row == example.badRow ? Complex(0.8, -0.25) : 1;
            b[row] = probe * (a[row] * first + a[m + row] * second) + level * amperes * noise.complexNormal();
        }
        if (spike != example.spikes.end())
            b[spike->row] += std::polar(bearingSpike * amperes, 2 * std::numbers::pi * noise.uniform());
    }
}

} // namespace

BearingExample simulateBearing(std::size_t pages, std::uint64_t seed, const Progress& progress)
{
    Shape shape = bearingShape;
    shape.pages = pages;
    BearingExample example{{makeBatch(shape), Buffer<Complex>(pages * shape.columns * shape.outputs)}};
    example.badRow = bearingBadRow;
    example.humPages = mainsPages(pages);
    example.spikes = placeSpikes(pages, example.humPages, Noise(seed, pages));

    Batch& batch = example.batch;
    batch.hasAxis = true;
    batch.axisChannel = {"frequency", "Hz"};
    batch.inputs = {{"displacement x", "µm"}, {"displacement y", "µm"}};
    batch.outputs = {{"current x", "A"}, {"current y", "A"}};

    std::atomic<std::size_t> done = 0;
    parallelFor(pages, 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            batch.axis[page] = bearingLowHertz + static_cast<double>(page) * bearingStep(pages);
            fillBearingPage(example, page, Noise(seed, page));
        }
        progress.report("Simulating", static_cast<double>(done += end - begin) / static_cast<double>(pages));
    });
    return example;
}

} // namespace pagefit
