#include "compute/verify/bench.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/stopwatch.h"
#include "compute/examples/random_pages.h"
#include "compute/fit/fitter.h"
#include "compute/pages/narrow_pages.h"
#include "compute/solve/batch_driver.h"
#include "compute/verify/peers/peers.h"
#include "compute/verify/solvers.h"
#if PAGEFIT_WITH_CUDA
#include "compute/solve/cuda/gpu_solver.h"
#endif

#include <fmt/core.h>

#include <atomic>
#include <bit>
#include <map>

namespace pagefit {
namespace {

using Milliseconds = std::optional<double>; ///< empty where the contender cannot run here or take the pages
using BenchPages = std::shared_ptr<const Batch>;

/// The median of 5 to 51 runs after a warm-up, as many as a quarter of a second allows.
double medianMilliseconds(
    const std::function<void()>& run, const std::function<void()>& restore = [] {})
{
    restore();
    run();
    std::vector<double> times;
    for (const Stopwatch all; times.size() < 5 || (times.size() < 51 && all.seconds() < 0.25);) {
        restore();
        const Stopwatch one;
        run();
        times.push_back(1000 * one.seconds());
    }
    return medianOf(std::move(times));
}

bool canBeSearched(const Batch& batch)
{
    return batch.shape.rows >= batch.shape.columns + 4;
}

Milliseconds timeCpuRead(const BenchPages& batch)
{
    std::atomic<std::uint64_t> sink = 0;
    return medianMilliseconds([&] {
        const PageBlock block = wholeBlock(*batch);
        for (const auto& [side, perPage] :
             {std::pair(block.a, block.aPerPage()), {block.b, block.bPerPage()}}) {
            const std::size_t values = (side.pageStep == 0 ? 1 : block.shape.pages) * perPage;
            const std::span bytes(side.at(0, 0, 0), values * bytesOf(side.element));
            parallelFor(bytes.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
                // One byte of each cache line brings in all of it.
                std::uint64_t mixed = 0;
                for (std::size_t index = begin; index < end; index += 64)
                    mixed ^= static_cast<std::uint8_t>(bytes[index]);
                sink ^= mixed;
            });
        }
    });
}

Milliseconds timeCpuRobustFit(const BenchPages& batch)
{
    if (!canBeSearched(*batch))
        return {};
    BatchDriver driver(*batch, findSolver("cpu").make(*batch, {}));
    const SearchRules rules = searchRules(batch->shape);
    Fit fit = makeFit(batch->shape);
    SearchResults found(batch->shape);
    return medianMilliseconds([&] {
        driver.fit({}, {}, fit);
        driver.search({}, rules, {}, found);
        driver.fit({{}, found.outlier}, {}, fit);
    });
}

Milliseconds timeGpuFromHost(const BenchPages& batch)
{
    if (!gpuStatus().usable)
        return {};
    return medianMilliseconds([&] { static_cast<void>(Fitter(batch, "gpu").fit()); });
}

enum class GpuWork { Read, Fit, RobustFit };

template <GpuWork work>
Milliseconds timeResident([[maybe_unused]] const BenchPages& batch)
{
#if PAGEFIT_WITH_CUDA
    if (!gpuStatus().usable || batch->toeplitz || (work == GpuWork::RobustFit && !canBeSearched(*batch)))
        return {};
    const std::unique_ptr<Solver> made = makeGpuSolver(*batch, {});
    auto& solver = static_cast<GpuSolver&>(*made);
    if (!solver.holdsWholeBatch())
        return {};
    Fit fit = makeFit(batch->shape);
    solver.fit(wholeBlock(*batch), fit);
    if (work == GpuWork::Read)
        return medianMilliseconds([&] { solver.readInputs(); });
    if (work == GpuWork::Fit)
        return medianMilliseconds([&] { solver.repeatFit(); });
    SearchResults found(batch->shape);
    solver.search(wholeBlock(*batch), searchRules(batch->shape), found);
    return medianMilliseconds([&] { solver.repeatRobustFit(); });
#else
    return {};
#endif
}

Milliseconds timePeer(Peer& peer, const Pages& batch)
{
    const Pages repeated = batch.oneA || batch.view ? denseCopy(wholeBlock(batch)) : Pages();
    const PageBlock block = wholeBlock(repeated.a.empty() ? batch : repeated);
    return medianMilliseconds([&] { peer.solve(); }, [&] { peer.prepare(block); });
}

Milliseconds timeBatchedLu(const BenchPages& batch)
{
    if constexpr (PAGEFIT_WITH_CUDA)
        if (batch->shape.rows == batch->shape.columns && !batch->toeplitz &&
            findSolver("cublas").unavailable().empty())
            return timePeer(*makeCublasLuPeer(), *batch);
    return {};
}

Milliseconds timeSolver(const SolverEntry& entry, const Batch& batch)
{
    if (!entry.refuses(batch).empty() || !entry.unavailable().empty())
        return {};
    const PageBlock block = wholeBlock(batch);
    if (entry.makePeer != nullptr && entry.structure == structureOf(batch))
        return timePeer(*entry.makePeer(), batch);
    const std::unique_ptr<Solver> solver = entry.make(batch, {});
    Fit fit = makeFit(batch.shape);
    return medianMilliseconds([&] { solver->fit(block, fit); });
}

Milliseconds timeContender(const std::string& name, const BenchPages& batch)
{
    static const std::map<std::string, Milliseconds (*)(const BenchPages&)> special{
        {"read-cpu", timeCpuRead},
        {"cpu-robust", timeCpuRobustFit},
        {"read-gpu", timeResident<GpuWork::Read>},
        {"gpu", timeResident<GpuWork::Fit>},
        {"gpu-robust", timeResident<GpuWork::RobustFit>},
        {"cublas-lu", timeBatchedLu},
        {"gpu-host-to-host", timeGpuFromHost}};
    if (const auto found = special.find(name); found != special.end())
        return found->second(batch);
    return timeSolver(*solverMeant(name, *batch, Workload::Refits, false, {.solvers = solverTable()}).solver,
                      *batch);
}

std::vector<std::string> usualContenders(bool toeplitz)
{
    if (toeplitz)
        return {"levinson", "levinson-gpu", "levinson-gpu-single"};
    return {"read-cpu", "cpu",    "eigen",     "cpu-robust", "read-gpu",
            "gpu",      "cublas", "cublas-lu", "gpu-robust", "gpu-host-to-host"};
}

} // namespace

std::vector<Timing> benchmark(BenchCase pages, const BenchOptions& options, const Progress& progress)
{
    const Shape shape = pages.shape;
    const auto batch = std::make_shared<Batch>(options.toeplitz ? toeplitzPages(shape).batch
                                                                : pagesOfKind(shape, pages.kind));
    if (options.element != Element::Complex128) {
        NarrowPages narrow(shape, {options.element, options.element}, batch->oneA);
        narrow.store(batch->a, batch->b);
        narrow.handTo(*batch);
    }
    const std::vector<std::string> names =
        options.only.empty() ? usualContenders(options.toeplitz) : options.only;
    std::vector<Timing> timings;
    for (std::size_t index = 0; index < names.size(); ++index) {
        progress.report(fmt::format("Timing {}", shapeText(shape)),
                        static_cast<double>(index) / static_cast<double>(names.size()));
        if (const Milliseconds time = timeContender(names[index], batch))
            timings.push_back({names[index], *time});
    }
    return timings;
}

std::vector<BenchCase> standardBenchCases()
{
    const Shape usual{60, 2, 2, 60001};
    return {{usual},
            {{60, 5, 5, 60001}},
            {{16, 4, 4, 200001}},
            {{256, 16, 4, 8193}},
            {{4096, 4, 4, 1025}},
            {{60, 60, 2, 10001}},
            {usual, PageKind::AlikeInputs},
            {usual, PageKind::DeadInput},
            {{100, 9, 1, 20001}, PageKind::Polynomials},
            {usual, PageKind::Outliers}};
}

} // namespace pagefit
