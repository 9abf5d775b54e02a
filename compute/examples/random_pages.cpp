#include "compute/examples/random_pages.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/examples/noise.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

void fillRandomPage(Example& example, std::size_t page, Noise noise)
{
    constexpr double noiseLevel = 0.05;
    Batch& batch = example.batch;
    const auto [m, n, k, pages] = batch.shape;
    const std::span a = std::span(batch.a).subspan(page * m * n, m * n);
    const std::span b = std::span(batch.b).subspan(page * m * k, m * k);
    const std::span x = std::span(example.trueX).subspan(page * n * k, n * k);
    std::ranges::generate(a, [&] { return noise.complexNormal(); });
    std::ranges::generate(x, [&] { return noise.complexNormal(); });
    std::ranges::generate(b, [&] { return noiseLevel * noise.complexNormal(); });
    for (std::size_t output = 0; output < k; ++output)
        for (std::size_t column = 0; column < n; ++column)
            for (std::size_t row = 0; row < m; ++row)
                b[output * m + row] += a[column * m + row] * x[output * n + column];
}

void hardenPage(Batch& batch, PageKind kind, std::size_t page, Noise noise)
{
    const auto [m, n, k, pages] = batch.shape;
    Complex* a = &batch.a[page * m * n];
    Complex* b = &batch.b[page * m * k];
    if (kind == PageKind::Outliers)
        b[noise() % m] += 10;
    for (std::size_t row = 0; row < m; ++row) {
        Complex& last = a[(n - 1) * m + row];
        if (kind == PageKind::AlikeInputs)
            last = a[row] + 1e-6 * last;
        if (kind == PageKind::DeadInput)
            last = 0;
        if (kind != PageKind::Polynomials)
            continue;
        const double time = (static_cast<double>(row) + 0.5 + noise.normal()) / static_cast<double>(m);
        for (std::size_t j = 0; j < n; ++j)
            a[j * m + row] = j == 0 ? 1 : a[(j - 1) * m + row] * time;
        for (std::size_t j = 0; j < k; ++j)
            b[j * m + row] = noise.normal();
    }
}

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

Example drawPages(Shape shape, bool toeplitz, std::uint64_t seed,
                  const std::function<void(Example&, std::size_t page, Noise)>& fill)
{
    Example example{makeBatch(shape, toeplitz), Buffer<Complex>(shape.pages * shape.columns * shape.outputs)};
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            fill(example, page, Noise(seed, page));
    });
    return example;
}

} // namespace

Example randomPages(Shape shape, std::uint64_t seed)
{
    return drawPages(shape, false, seed, fillRandomPage);
}

Batch pagesOfKind(Shape shape, PageKind kind, std::uint64_t seed)
{
    const auto fill = [&](Example& example, std::size_t page, Noise noise) {
        fillRandomPage(example, page, noise);
        hardenPage(example.batch, kind, page, Noise(seed + 1, page));
    };
    Batch batch = drawPages(shape, false, seed, fill).batch;
    batch.oneA = kind == PageKind::OneA;
    if (batch.oneA)
        batch.a.resize(batch.aPerPage());
    return batch;
}

Example toeplitzPages(Shape shape, std::uint64_t seed)
{
    if (shape.rows != shape.columns)
        throw InputError(fmt::format("A Toeplitz page is square, but {} is not. Try {}x{}x{}x{}.",
                                     shapeText(shape), shape.rows, shape.rows, shape.outputs, shape.pages));
    return drawPages(shape, true, seed, fillToeplitzPage);
}

} // namespace pagefit
