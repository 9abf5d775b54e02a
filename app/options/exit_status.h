#pragma once

#include "compute/base/errors.h"
#include "compute/pages/fit.h"

#include <string>

namespace pagefit {

enum class ExitStatus {
    Done = 0,
    Failed = 1,      ///< for a reason outside the input: the disk, the GPU
    Refused = 2,     ///< the input or the arguments
    CheckFailed = 3, ///< done and written, but a page or a self-test failed its check
};

[[nodiscard]] inline ExitStatus exitStatusOf(const Fit& fit)
{
    return fit.summary.counts.failed > 0 ? ExitStatus::CheckFailed : ExitStatus::Done;
}

[[nodiscard]] inline ExitStatus exitStatusOf(const std::exception& error)
{
    return dynamic_cast<const InputError*>(&error) != nullptr ? ExitStatus::Refused : ExitStatus::Failed;
}

[[nodiscard]] inline std::string failureMessage(const std::exception& error)
{
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
        return "There is not enough memory. Take fewer pages with --pages, or set --memory-limit.";
    return error.what();
}

} // namespace pagefit
