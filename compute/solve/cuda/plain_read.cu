#include "compute/solve/cuda/kernels.h"

namespace pagefit {
namespace {

constexpr unsigned readThreads = 256;
constexpr unsigned readsPerThread = 4;

__global__ void plainRead(const uint4* memory, std::size_t count, unsigned* sink)
{
    const std::size_t first = std::size_t{blockIdx.x} * readThreads * readsPerThread + threadIdx.x;
    unsigned mixed = 0;
#pragma unroll
    for (unsigned read = 0; read < readsPerThread; ++read)
        if (const std::size_t index = first + read * readThreads; index < count) {
            const uint4 value = memory[index];
            mixed ^= value.x ^ value.y ^ value.z ^ value.w;
        }
    // Hardly ever true, but the compiler cannot know, and must keep the reads.
    if (mixed == 0x9e3779b9)
        atomicAdd(sink, 1);
}

} // namespace

void launchPlainRead(const void* memory, std::size_t bytes, unsigned* sink, cudaStream_t stream)
{
    const std::size_t count = bytes / sizeof(uint4);
    const auto blocks = static_cast<unsigned>(count / (readThreads * readsPerThread) + 1);
    plainRead<<<blocks, readThreads, 0, stream>>>(static_cast<const uint4*>(memory), count, sink);
    checkCuda(cudaGetLastError(), "start a kernel");
}

cudaError_t probeKernels()
{
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, plainRead);
}

} // namespace pagefit
