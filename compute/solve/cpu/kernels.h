#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

#include <span>

namespace pagefit {

/// The kernels, on all cores, as compiled for one instruction set. All give the same bits.
struct CpuKernels {
    const char* instructionSet;
    void (*fit)(const Plan& plan, const PageArrays& pages, const FitArrays& results);
    void (*search)(const Plan& plan, const PageArrays& pages, const SearchArrays& search);
};

/// Those that this processor can run: the build's own first, and the widest last.
[[nodiscard]] std::span<const CpuKernels> cpuKernels();

} // namespace pagefit
