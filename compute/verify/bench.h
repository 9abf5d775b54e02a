#pragma once

#include "compute/base/progress.h"
#include "compute/examples/random_pages.h"

#include <string>
#include <vector>

namespace pagefit {

struct Timing {
    std::string name; ///< a solver, or another line of docs/performance.md
    double milliseconds = 0;
};

struct BenchCase {
    Shape shape;
    PageKind kind = PageKind::Random;
};

struct BenchOptions {
    std::vector<std::string> only; ///< the names to time; empty for the usual ones
    bool toeplitz = false;
    Element element =
        Element::Complex128; ///< in which dense pages are stored. The peers get complex doubles.
};

/// Times what can run here: medians after a warm-up, with GPU data resident.
[[nodiscard]] std::vector<Timing> benchmark(BenchCase pages, const BenchOptions& options = {},
                                            const Progress& progress = {});

/// Those of docs/performance.md.
[[nodiscard]] std::vector<BenchCase> standardBenchCases();

} // namespace pagefit
