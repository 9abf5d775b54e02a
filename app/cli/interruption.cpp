#include "app/cli/interruption.h"

#include "compute/base/errors.h"

#include <atomic>
#include <csignal>

namespace pagefit {
namespace {

std::atomic<int> deferredSignal = 0;

auto deferSignal(int number)
{
    const auto earlier = std::signal(number, [](int caught) { deferredSignal = caught; });
    if (earlier == SIG_IGN)
        std::signal(number, SIG_IGN);
    return earlier;
}

} // namespace

DeferredInterruption::DeferredInterruption()
    : m_earlierInterrupt(deferSignal(SIGINT)), m_earlierTerminate(deferSignal(SIGTERM))
{
}

DeferredInterruption::~DeferredInterruption()
{
    std::signal(SIGINT, m_earlierInterrupt);
    std::signal(SIGTERM, m_earlierTerminate);
    if (const int number = deferredSignal.exchange(0); number != 0)
        std::raise(number);
}

Progress DeferredInterruption::watch(Progress progress)
{
    return {.listener = [shown = std::move(progress)](std::string_view stage, double fraction) {
        if (deferredSignal != 0)
            throw Cancelled();
        shown.report(stage, fraction);
    }};
}

} // namespace pagefit
