#pragma once

#include "compute/base/progress.h"

#include <string>
#include <vector>

namespace pagefit {

enum class CheckResult { Passed, Failed, Skipped };

/// Stable, for scripts: "passed", "failed" or "skipped".
[[nodiscard]] std::string_view resultName(CheckResult result);

struct MachineCheck {
    std::string name; ///< stable, for scripts
    CheckResult result = CheckResult::Skipped;
    std::string detail; ///< a sentence or two: what was found, and what it means
};

struct SelfTest {
    std::string gpu;      ///< the card that was tested; empty where there is none
    std::string whyNoGpu; ///< a clause; empty where one was tested
    std::vector<MachineCheck> checks;

    [[nodiscard]] std::size_t count(CheckResult result) const;
    /// A sentence or two on all checks.
    [[nodiscard]] std::string verdict() const;
};

/// Tests this machine's arithmetic and solvers: on the CPU, and on the GPU where one is usable.
[[nodiscard]] SelfTest runSelfTest(const Progress& progress = {});

} // namespace pagefit
