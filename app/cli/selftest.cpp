#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "io/results/accuracy_reports.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

ExitStatus runSelfTestCommand(Invocation& invocation)
{
    addDeviceOption(invocation.arguments);
    invocation.arguments.parse();
    const SelfTest test = runSelfTest(invocation.progress());
    invocation.print(selfTestJson(test), selfTestText(test));
    return test.count(CheckResult::Failed) > 0 ? ExitStatus::CheckFailed : ExitStatus::Done;
}

} // namespace

const Command selftestCommand{"selftest",
                              "Check this machine's arithmetic and solvers, on the CPU and the GPU",
                              "selftest --json", runSelfTestCommand};

} // namespace pagefit
