#include "compute/examples/random_pages.h"

#include "compute/base/parallel.h"
#include "compute/examples/noise.h"

#include <algorithm>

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

} // namespace

Example randomPages(Shape shape, std::uint64_t seed)
{
    Example example{makeBatch(shape), Buffer<Complex>(shape.pages * shape.columns * shape.outputs)};
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            fillRandomPage(example, page, Noise(seed, page));
    });
    return example;
}

} // namespace pagefit
