#include "compute/solve/plain_fit.h"

#include "compute/base/count_rare.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "compute/solve/kernel/work.h"

#include <algorithm>

namespace pagefit {
namespace {

std::size_t alignedBytes(std::size_t bytes)
{
    constexpr std::size_t alignment = 256;
    return (bytes + alignment - 1) / alignment * alignment;
}

std::size_t bytesOfX(Shape shape, int parts)
{
    return alignedBytes(shape.pages * shape.columns * shape.outputs * parts * sizeof(double));
}

} // namespace

std::size_t PlainFit::bytesFor(Shape shape, int parts)
{
    return bytesOfX(shape, parts) + alignedBytes(shape.pages);
}

PlainFit::PlainFit(std::shared_ptr<void> room, Shape shape, int parts)
    : memory(std::move(room)), arrays{.x = static_cast<double*>(memory.get()),
                                      .status =
                                          static_cast<std::uint8_t*>(memory.get()) + bytesOfX(shape, parts),
                                      .xParts = parts}
{
}

void PlainFit::count(const std::array<std::size_t, 4>& ofStatus, std::size_t pages)
{
    counts.rankDeficient = ofStatus[static_cast<int>(PageStatus::RankDeficient)];
    counts.nonFinite = ofStatus[static_cast<int>(PageStatus::NonFinite)];
    counts.failed = ofStatus[static_cast<int>(PageStatus::Failed)];
    counts.ok = pages - counts.rankDeficient - counts.nonFinite - counts.failed;
}

PlainFit fitPlainlyOnCpu(const Pages& pages, const Progress& progress)
{
    const Shape shape = pages.shape;
    const int parts = pages.view && !pages.view->a.isComplex() && !pages.view->b.isComplex() ? 1 : 2;
    const auto room = std::make_shared<Buffer<std::byte>>(PlainFit::bytesFor(shape, parts));
    PlainFit fit({room, room->data()}, shape, parts);
    CpuKernelRunner kernels;
    // For one small page, even counting the threads takes long beside the fit.
    const std::size_t step = shape.pages > 1 ? pagesForWork(fitWork(shape), 8) : 1;
    forEachBlock(pages, step, "Fitting", progress, [&](const PageBlock& block) {
        FitArrays results = fit.arrays;
        results.x += block.first * shape.columns * shape.outputs * parts;
        results.status += block.first;
        kernels.fit(block, results);
        fit.counts.careful += redoUndecidedPages(block, results);
    });
    const std::span status(fit.arrays.status, shape.pages);
    fit.count({0, countRare(status, 1), countRare(status, 2), countRare(status, 3)}, shape.pages);
    return fit;
}

std::size_t redoUndecidedPages(PageBlock block, const FitArrays& results)
{
    const std::span status(results.status, block.shape.pages);
    if (countRare(status, statusUndecided) == 0)
        return 0;
    block.first = 0;
    Fit fit = makeFit(block.shape);
    std::ranges::copy(status, fitArrays(fit, 0).status);
    redoFailedPages(block, fit);
    for (std::size_t page = 0; page < status.size(); ++page) {
        if (status[page] != statusUndecided)
            continue;
        status[page] = static_cast<std::uint8_t>(fit.status[page]);
        for (std::size_t entry = fit.entry(page, 0, 0); entry < fit.entry(page + 1, 0, 0); ++entry)
            std::memcpy(results.x + entry * results.xParts, &fit.x[entry], results.xParts * sizeof(double));
    }
    return fit.summary.counts.careful;
}

} // namespace pagefit
