#include "compute/base/build_info.h"
#include "compute/solve/cpu/lane_kernels.h"

#include <vector>

namespace pagefit {

namespace wide_lanes {
decltype(usual_lanes::fitPages) fitPages;
decltype(usual_lanes::searchPages) searchPages;
} // namespace wide_lanes

std::span<const CpuKernels> cpuKernels()
{
    static const std::vector<CpuKernels> usable = [] {
        std::vector<CpuKernels> sets{{instructionSet, usual_lanes::fitPages, usual_lanes::searchPages}};
#ifdef PAGEFIT_WITH_WIDE_LANES
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512vl"))
            sets.push_back({"x86-64-v4", wide_lanes::fitPages, wide_lanes::searchPages});
#endif
        return sets;
    }();
    return usable;
}

} // namespace pagefit
