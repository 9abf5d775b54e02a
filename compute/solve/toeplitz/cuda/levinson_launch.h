#pragma once

#include "compute/solve/toeplitz/recursion.h"

namespace pagefit {

inline constexpr std::size_t levinsonStateBytes = 96;

/// A problem is one output of one page. Its work is 2n units: n steps, and then n rows of the check.
struct LevinsonLaunch {
    const void* columns; ///< complex doubles, like the next two
    const void* b;
    void* x;
    LevinsonReport* reports;
    int n;
    std::size_t outputs;
    std::size_t firstProblem;
    int firstUnit;
    int lastUnit;
    // One share for each block, where a problem does not fit in shared memory.
    void* memory;
    std::size_t entriesPerProblem;
    void* states;
};

} // namespace pagefit
