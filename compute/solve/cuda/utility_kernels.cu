#include "compute/pages/page_view.h"

namespace pagefit {
namespace {

/// Visits this thread's share of [0, count).
template <class Visit>
__device__ void forEachOfGrid(std::size_t count, Visit visit)
{
#pragma unroll 4
    for (std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count;
         index += std::size_t{gridDim.x} * blockDim.x)
        visit(index);
}

template <class Part>
__device__ double2 widened(const char* place, bool complex)
{
    const auto* parts = reinterpret_cast<const Part*>(place);
    return {parts[0], complex ? parts[1] : Part(0)};
}

} // namespace

/// Each thread reads four values of A or B, and does nothing with them: the floor under any fit.
extern "C" __global__ void plainRead(const uint4* a, std::size_t countOfA, const uint4* b, std::size_t count,
                                     unsigned* sink)
{
    const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * 4 + threadIdx.x;
    unsigned mixed = 0;
#pragma unroll
    for (unsigned read = 0; read < 4; ++read)
        if (const std::size_t index = first + read * blockDim.x; index < count) {
            const uint4 value = *(index < countOfA ? a + index : b + (index - countOfA));
            mixed ^= value.x ^ value.y ^ value.z ^ value.w;
        }
    // Hardly ever true, but the compiler cannot know, and must keep the reads.
    if (mixed == 0x9e3779b9)
        atomicAdd(sink, 1);
}

/// Writes `count` values of the pages from `firstPage` on as Pages hold their own. `numbers` may choose them.
extern "C" __global__ void packPages(const ForeignArray array, const std::size_t* numbers,
                                     std::size_t firstPage, unsigned rows, unsigned columns,
                                     std::size_t count, double2* target)
{
    forEachOfGrid(count, [&](std::size_t index) {
        const std::size_t page = index / (rows * columns);
        const auto entry = static_cast<unsigned>(index - page * (rows * columns));
        const char* place = array.startOf(numbers != nullptr ? numbers[firstPage + page] : firstPage + page) +
                            entry % rows * array.rowStep + entry / rows * array.columnStep;
        target[index] = array.isSingle() ? widened<float>(place, array.isComplex())
                                         : widened<double>(place, array.isComplex());
    });
}

/// Writes `count` real numbers from `first` on, each of which the array holds as a page of its own.
extern "C" __global__ void packNumbers(const ForeignArray array, std::size_t first, std::size_t count,
                                       double* target)
{
    forEachOfGrid(count, [&](std::size_t index) {
        const char* place = array.startOf(first + index);
        target[index] = array.isSingle() ? widened<float>(place, false).x : widened<double>(place, false).x;
    });
}

/// Counts the pages of each status but the usual one, 0.
extern "C" __global__ void countStatuses(const std::uint8_t* status, std::size_t pages,
                                         unsigned long long* counts)
{
    const std::size_t page = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const int own = page < pages ? status[page] : 0;
    for (int value = 1; value < 4; ++value)
        if (const int found = __syncthreads_count(own == value); found > 0 && threadIdx.x == 0)
            atomicAdd(&counts[value], found);
}

} // namespace pagefit
