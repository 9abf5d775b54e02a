#pragma once

#include "io/run/series.h"

namespace pagefit {

enum class ExitStatus {
    Done = 0,
    Failed = 1,      ///< for a reason outside the input: the disk, the GPU
    Refused = 2,     ///< the input or the arguments
    CheckFailed = 3, ///< done and written, but a page or a self-test failed its check, or a member its run
};

[[nodiscard]] inline ExitStatus exitStatusOf(const Outcome& outcome)
{
    return outcome.failedCheck() ? ExitStatus::CheckFailed : ExitStatus::Done;
}

[[nodiscard]] inline ExitStatus exitStatusOf(const Series& series)
{
    return series.failed() ? ExitStatus::CheckFailed : ExitStatus::Done;
}

/// Runs a program's work so that every failure is told on standard error, and to `alsoTell`, with the right
/// exit status, and so that no ending leaves a temporary file.
[[nodiscard]] int runMain(const char* program, const std::function<ExitStatus()>& work,
                          const std::function<void(const char* message)>& alsoTell = {});

} // namespace pagefit
