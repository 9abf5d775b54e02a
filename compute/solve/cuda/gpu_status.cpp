#include "compute/solve/cuda/kernels.h"
#include "compute/solve/cuda/transfers.h"
#include "compute/solve/gpu.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

std::string cudaVersionText(int number)
{
    return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

std::string whyNoCard(cudaError_t status)
{
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return "no NVIDIA driver is installed";
    if (status == cudaErrorInsufficientDriver)
        return fmt::format("the NVIDIA driver supports CUDA {}, but pagefit was built with CUDA {}",
                           cudaVersionText(driver), cudaVersionText(CUDART_VERSION));
    if (status == cudaSuccess || status == cudaErrorNoDevice)
        return "no NVIDIA card was found";
    return fmt::format("the NVIDIA driver reports '{}'", cudaGetErrorString(status));
}

GpuStatus startGpu()
{
    int cards = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&cards); status != cudaSuccess || cards == 0)
        return {false, {}, whyNoCard(status)};
    cudaDeviceProp card{};
    try {
        checkCuda(cudaGetDeviceProperties(&card, 0), "query the card");
        checkCuda(cudaFree(nullptr), "start the card");
        if (probeKernels() != cudaSuccess)
            return {
                false, card.name,
                fmt::format(
                    "this build has no code for compute capability {}.{}; build it again on this machine{}",
                    card.major, card.minor, 10 * card.major + card.minor < 75 ? " with CUDA 12" : "")};
        Transfers::instance();
    } catch (const std::runtime_error& failure) {
        std::string reason = failure.what();
        reason.pop_back(); // A reason is a clause, with no full stop.
        return {false, card.name, reason};
    }
    return {true, card.name, {}};
}

} // namespace

GpuStatus gpuStatus(CardChoice /*card*/)
{
    // Never destroyed, because a start in the background may outlive main().
    static const GpuStatus* const status = new GpuStatus(startGpu());
    return *status;
}

} // namespace pagefit
