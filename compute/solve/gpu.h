#pragma once

#include "compute/solve/check/solver.h"

/// The GPU as the rest of pagefit sees it, in builds with and without CUDA.
namespace pagefit {

struct GpuStatus {
    bool usable = false;
    std::string name;   ///< of the card, where there is one
    std::string reason; ///< why it is not usable, as a clause: "no NVIDIA driver is installed"
};

/// The first call starts the GPU, which takes a few tenths of a second. Safe from any thread.
[[nodiscard]] const GpuStatus& gpuStatus();

/// Starts the GPU in the background, so that it is ready when a file has loaded.
void startGpuEarly();

/// pagefit's own solver on the GPU, which must be usable. The batch stays on the card if it fits.
[[nodiscard]] std::unique_ptr<Solver> makeGpuSolver(Shape shape);

/// The same, as if only so many bytes of the card were free.
[[nodiscard]] std::unique_ptr<Solver> makeGpuSolverWithin(Shape shape, std::size_t bytes);

} // namespace pagefit
