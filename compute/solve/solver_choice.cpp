#include "compute/solve/solver_choice.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/solve/kernel/work.h"
#include "compute/solve/toeplitz/levinson.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace pagefit {
namespace {

// Round figures from the benchmark. They need only tell milliseconds from seconds.
constexpr double gpuStartSeconds = 0.35;
constexpr double gpuCallSeconds = 0.005;
constexpr double uploadBytesPerSecond = 2e10;
constexpr double workPerCoreSecond = 1e10;

/// Empty where the GPU is the better choice.
std::string whyNotGpu(const SolverEntry& gpu, const Pages& batch, Workload workload, bool searching,
                      CardChoice card)
{
    // Levinson's bits depend on the processor, so a limit on the threads must not sway its choice.
    const auto cores = static_cast<double>(batch.toeplitz ? std::max(std::thread::hardware_concurrency(), 1U)
                                                          : threadCount());
    const auto pages = static_cast<double>(batch.shape.pages);
    // A Toeplitz page gets one warp, which is some ten times slower than a core.
    if (batch.toeplitz && pages < 10 * cores)
        return "so few Toeplitz pages are quicker on the CPU";
    const PageBlock block = wholeBlock(batch);
    const auto bytes = static_cast<double>(batch.aPerPage() * bytesOf(block.a.element) +
                                           batch.bPerPage() * bytesOf(block.b.element));
    const bool real = !isComplex(block.a.element) && !isComplex(block.b.element);
    const double work =
        batch.toeplitz ? levinsonWork(batch.shape)
                       : fitWork(batch.shape) / (real ? 3 : 1) + (searching ? searchWork(batch.shape) : 0);
    const bool started = !batch.toeplitz && gpuIsStarted();
    if (workload == Workload::OneFit && !batch.onCard() &&
        pages * work / (workPerCoreSecond * cores) <
            (started ? gpuCallSeconds : gpuStartSeconds) + pages * bytes / uploadBytesPerSecond)
        return started ? "the CPU is done before the pages could reach the GPU"
                       : "the CPU is done before a GPU could start";
    return gpu.unavailable(card);
}

} // namespace

const SolverEntry* ownSolver(Device device, const Pages& batch, const Context& context)
{
    return &*std::ranges::find_if(context.solvers, [&](const SolverEntry& entry) {
        return entry.role == SolverRole::Own && entry.device == device &&
               entry.structure == structureOf(batch);
    });
}

SolverChoice solverMeant(const std::string& asked, const Pages& batch, Workload workload, bool searching,
                         const Context& context)
{
    if (asked == "auto") {
        const SolverEntry* gpu = ownSolver(Device::Gpu, batch, context);
        const std::string note = whyNotGpu(*gpu, batch, workload, searching, context.card);
        return {note.empty() ? gpu : ownSolver(Device::Cpu, batch, context), note};
    }
    const SolverEntry& named = findSolver(asked, context.solvers);
    const bool general = named.role == SolverRole::Own && named.structure == Structure::Dense;
    return {general ? ownSolver(named.device, batch, context) : &named};
}

SolverChoice chooseSolver(const std::string& asked, const Pages& batch, Workload workload, bool searching,
                          const Context& context)
{
    SolverChoice choice = solverMeant(asked, batch, workload, searching, context);
    const std::string_view name = choice.solver->name;
    if (const std::string reason = choice.solver->refuses(batch); !reason.empty())
        throw InputError(fmt::format(
            "The solver '{}' cannot take these pages: {}. Choose another, such as auto.", name, reason));
    if (const std::string reason = choice.solver->unavailable(context.card); !reason.empty())
        throw InputError(
            fmt::format("The solver '{}' cannot run here: {}. Choose another, such as auto.", name, reason));
    return choice;
}

} // namespace pagefit
