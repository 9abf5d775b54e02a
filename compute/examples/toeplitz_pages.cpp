#include "compute/examples/toeplitz_pages.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/examples/noise.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

/// Adds T x to b, where T has the first column 1, pole, pole², ...; each triangle of T is a one-pole filter.
void addResonance(Complex pole, const Complex* x, std::size_t n, Complex* b)
{
    Complex below;
    Complex above;
    for (std::size_t i = 0; i < n; ++i) {
        below = pole * below + x[i];
        b[i] += below;
        b[n - 1 - i] += above;
        above = std::conj(pole) * (above + x[n - 1 - i]);
    }
}

void fillToeplitzPage(Example& example, std::size_t page, Noise noise)
{
    constexpr double whiteNoise = 0.1;
    const std::size_t n = example.batch.shape.rows;
    const std::size_t entries = example.batch.bPerPage();
    const std::span column(&example.batch.a[page * n], n);
    const std::span x(&example.trueX[page * entries], entries);
    Complex* b = &example.batch.b[page * entries];

    std::ranges::generate(x, [&] { return noise.complexNormal(); });
    std::ranges::transform(x, b, [&](Complex value) { return whiteNoise * value; });
    std::ranges::fill(column, 0);
    column[0] = whiteNoise;
    for (int resonance = 0; resonance < 2; ++resonance) {
        const double radius = 0.7 + 0.25 * noise.uniform();
        const Complex pole = std::polar(radius, 2 * std::numbers::pi * noise.uniform());
        Complex power = 1;
        for (Complex& entry : column) {
            entry += power;
            // Far below rounding the tail is cut, before it turns subnormal and slows the processor.
            power = std::norm(power) > 1e-120 ? power * pole : 0;
        }
        for (std::size_t first = 0; first < entries; first += n)
            addResonance(pole, &x[first], n, b + first);
    }
}

} // namespace

Example toeplitzPages(Shape shape, std::uint64_t seed)
{
    if (shape.rows != shape.columns)
        throw InputError(fmt::format("A Toeplitz page is square, but {} is not. Try {}x{}x{}x{}.",
                                     shapeText(shape), shape.rows, shape.rows, shape.outputs, shape.pages));
    Example example{makeBatch(shape, true), Buffer<Complex>(shape.pages * shape.columns * shape.outputs)};
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            fillToeplitzPage(example, page, Noise(seed, page));
    });
    return example;
}

} // namespace pagefit
