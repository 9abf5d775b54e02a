#pragma once

#include "compute/base/progress.h"
#include "compute/pages/shape.h"

#include <string>
#include <vector>

namespace pagefit {

struct Timing {
    std::string name; ///< a solver, or "read-cpu", "read-gpu", "cpu-robust", "gpu-robust", "gpu-host-to-host"
    double milliseconds = 0;
};

struct BenchOptions {
    std::vector<std::string> only; ///< the names to time; empty for the usual ones
    bool toeplitz = false;
};

/// Times what can run here on random pages: medians after a warm-up, with GPU data resident.
[[nodiscard]] std::vector<Timing> benchmark(Shape shape, const BenchOptions& options = {},
                                            const Progress& progress = {});

/// The shapes of docs/performance.md.
[[nodiscard]] std::vector<Shape> standardBenchShapes();

} // namespace pagefit
