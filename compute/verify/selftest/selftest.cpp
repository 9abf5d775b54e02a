#include "compute/verify/selftest/selftest.h"

#include "compute/base/wording.h"
#include "compute/solve/gpu.h"
#include "compute/verify/selftest/checks.h"
#include "compute/verify/solvers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

struct CheckPlan {
    const char* name;
    Judgement (*run)();
    /// Without this solver's GPU or library the check would prove nothing.
    const char* needs = "cpu";
};

constexpr std::array checkPlans{
    CheckPlan{"complex-pages", [] { return judgeComplexPages(measureComplexPages()); }},
    CheckPlan{"scale", [] { return judgeScaling(measureScaling()); }, "cublas"},
    CheckPlan{"repeat", [] { return judgeRepeats(measureRepeats()); }},
    CheckPlan{"fma", [] { return judgeFma(measureProbes()); }},
    CheckPlan{"levinson", [] { return judgeLevinson(measureLevinson()); }},
    CheckPlan{"sum", [] { return judgeSums(measureSums()); }},
    CheckPlan{"subnormal", [] { return judgeSubnormals(measureProbes()); }},
};

MachineCheck runCheck(const CheckPlan& plan)
{
    if (const std::string reason = findSolver(plan.needs).unavailable(); !reason.empty())
        return {plan.name, CheckResult::Skipped,
                fmt::format("This check needs a GPU and cuBLAS, but {}.", reason)};
    try {
        Judgement judgement = plan.run();
        return {plan.name, judgement.passed ? CheckResult::Passed : CheckResult::Failed,
                std::move(judgement.detail)};
    } catch (const std::runtime_error& error) {
        return {plan.name, CheckResult::Failed, error.what()};
    }
}

} // namespace

std::string_view resultName(CheckResult result)
{
    constexpr std::array names{"passed", "failed", "skipped"};
    return names[static_cast<std::size_t>(result)];
}

std::size_t SelfTest::count(CheckResult result) const
{
    return static_cast<std::size_t>(std::ranges::count(checks, result, &MachineCheck::result));
}

std::string SelfTest::verdict() const
{
    const std::size_t failed = count(CheckResult::Failed);
    const std::size_t skipped = count(CheckResult::Skipped);
    std::string text = failed > 0 ? fmt::format("{} of {} failed", failed, counted(checks.size(), "check"))
                                  : fmt::format("{}{} passed", skipped == 0 ? "All " : "",
                                                counted(count(CheckResult::Passed), "check"));
    text += gpu.empty() ? " on the CPU" : fmt::format(" on the CPU and the GPU ({})", gpu);
    text += skipped > 0 ? fmt::format(", and {} {} skipped.", skipped, skipped == 1 ? "was" : "were") : ".";
    return whyNoGpu.empty() ? text : fmt::format("{} No GPU was tested: {}.", text, whyNoGpu);
}

SelfTest runSelfTest(const Progress& progress)
{
    const GpuStatus& gpu = gpuStatus();
    SelfTest test{gpu.usable ? gpu.name : "", gpu.usable ? "" : gpu.reason};
    for (const CheckPlan& plan : checkPlans) {
        progress.report("Checking this machine", static_cast<double>(test.checks.size()) / checkPlans.size());
        test.checks.push_back(runCheck(plan));
    }
    return test;
}

} // namespace pagefit
