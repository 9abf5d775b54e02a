#include "compute/solve/solver_choice.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/solve/batch_driver.h"
#include "compute/solve/gpu.h"
#include "compute/solve/kernel/plan.h"
#include "compute/solve/solver_table.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

// Round figures from the benchmark. They need only tell milliseconds from seconds.
constexpr double gpuStartSeconds = 0.35;
constexpr double uploadBytesPerSecond = 2e10;
constexpr double workPerCoreSecond = 1e10;

bool cpuIsSoonerDone(const Batch& batch, bool searching)
{
    const double work = workPerPage(batch) + (searching && !batch.toeplitz ? searchWork(batch.shape) : 0);
    const auto pages = static_cast<double>(batch.shape.pages);
    const auto bytes = static_cast<double>((batch.aPerPage() + batch.bPerPage()) * sizeof(Complex));
    return pages * work / (workPerCoreSecond * static_cast<double>(threadCount())) <
           gpuStartSeconds + pages * bytes / uploadBytesPerSecond;
}

std::string gpuSolverName(const Batch& batch)
{
    return batch.toeplitz ? "levinson-gpu" : "gpu";
}

} // namespace

std::string cpuSolverName(const Batch& batch)
{
    return batch.toeplitz ? "levinson" : "cpu";
}

SolverChoice chooseSolver(const std::string& asked, const Batch& batch, Workload workload, bool searching)
{
    if (asked == "auto") {
        // A Toeplitz page gets one warp, which is some ten times slower than a core.
        if (batch.toeplitz && batch.shape.pages < 10 * threadCount())
            return {cpuSolverName(batch), "so few Toeplitz pages are quicker on the CPU"};
        if (workload == Workload::OneFit && cpuIsSoonerDone(batch, searching))
            return {cpuSolverName(batch), "the CPU is done before a GPU could start"};
        if (!gpuStatus().usable)
            return {cpuSolverName(batch), gpuStatus().reason};
        return {gpuSolverName(batch), {}};
    }
    const std::string name = asked == "cpu"   ? cpuSolverName(batch)
                             : asked == "gpu" ? gpuSolverName(batch)
                                              : asked;
    const SolverEntry& entry = findSolver(name);
    if (const std::string reason = entry.refuses(batch.shape, batch.toeplitz); !reason.empty())
        throw InputError(fmt::format(
            "The solver '{}' cannot take these pages: {}. Choose another, such as auto.", name, reason));
    if (const std::string reason = entry.unavailable(); !reason.empty())
        throw InputError(
            fmt::format("The solver '{}' cannot run here: {}. Choose another, such as auto.", name, reason));
    return {name, {}};
}

} // namespace pagefit
