#include "compute/solve/gpu.h"

#include "compute/base/build_info.h"

#include <future>

namespace pagefit {

void startGpuEarly()
{
    // Its destructor makes the program wait for the start before it exits.
    static const std::future<void> start =
        std::async(std::launch::async, [] { static_cast<void>(gpuStatus()); });
}

#if !PAGEFIT_WITH_CUDA
GpuStatus gpuStatus(CardChoice /*card*/)
{
    return {false, {}, noCudaReason};
}
#endif

} // namespace pagefit
