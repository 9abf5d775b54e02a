#include "compute/examples/hard_pages.h"

#include "compute/base/parallel.h"
#include "compute/examples/noise.h"
#include "compute/examples/random_pages.h"

namespace pagefit {
namespace {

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

} // namespace

Batch pagesOfKind(Shape shape, PageKind kind, std::uint64_t seed)
{
    Batch batch = randomPages(shape, seed).batch;
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            hardenPage(batch, kind, page, Noise(seed + 1, page));
    });
    batch.oneA = kind == PageKind::OneA;
    if (batch.oneA)
        batch.a.resize(batch.aPerPage());
    return batch;
}

} // namespace pagefit
