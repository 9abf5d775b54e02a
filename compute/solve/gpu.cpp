#include "compute/solve/gpu.h"

#include "compute/base/build_info.h"

#include <future>
#include <stdexcept>

namespace pagefit {

void startGpuEarly()
{
    // Its destructor makes the program wait for the start before it exits.
    static const std::future<void> start =
        std::async(std::launch::async, [] { static_cast<void>(gpuStatus()); });
}

#if !PAGEFIT_WITH_CUDA

const GpuStatus& gpuStatus()
{
    static const GpuStatus status{false, {}, noCudaReason};
    return status;
}

std::unique_ptr<Solver> makeGpuSolver(Shape /*shape*/)
{
    throw std::logic_error("This build has no GPU solver.");
}

std::unique_ptr<Solver> makeGpuSolverWithin(Shape shape, std::size_t /*bytes*/)
{
    return makeGpuSolver(shape);
}

#endif

} // namespace pagefit
