#pragma once

#include "compute/solve/cuda/device.h"
#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

/// The kernels on the GPU. They are queued on `stream`, and all pointers are to device memory.
namespace pagefit {

struct LaunchPlace {
    cudaStream_t stream = nullptr;
    /// Workspaces too large for shared memory go here. It grows as needed.
    DeviceArray<double> overflow;
};

void launchFit(const Plan& plan, const PageArrays& pages, const FitArrays& results, LaunchPlace& place);
void launchSmallFit(const Plan& plan, const PageArrays& pages, const FitArrays& results, cudaStream_t stream);
void launchSearch(const Plan& plan, const PageArrays& pages, const SearchArrays& search, LaunchPlace& place);

/// Reads `bytes` (a multiple of 16) and does nothing with them: the floor under any fit.
void launchPlainRead(const void* memory, std::size_t bytes, unsigned* sink, cudaStream_t stream);

/// Fails where the build holds no code that the card can run.
[[nodiscard]] cudaError_t probeKernels();

} // namespace pagefit
