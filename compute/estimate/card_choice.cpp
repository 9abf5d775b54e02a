#include "compute/estimate/many_samples.h"
#include "compute/estimate/method.h"

#include <thread>

namespace pagefit {
namespace {

// Round figures from the benchmark. They need only tell milliseconds from seconds.
constexpr double cardStartSeconds = 0.5;
constexpr double cardCallSeconds = 0.005;
constexpr double busBytesPerSecond = 2e10;

/// A display's watchdog ends a kernel after two seconds.
constexpr double longestWarpSeconds = 1;

} // namespace

double secondsOfWarp(const CardQueue& card, double work)
{
    // Sums across a warp, and waits for memory, leave about this share of the card's arithmetic in use.
    constexpr double efficiency = 0.25;
    return work * static_cast<double>(warpsAtOnce * card.multiprocessors()) / (efficiency * card.peakWork());
}

const SamplesOnCard* Study::cardFor(const Effort& effort)
{
    if (settings.processor == Processor::Cpu)
        return nullptr;
    const std::vector<const SampleArray*> series = recording.allSamples();
    std::shared_ptr<CardQueue> queue = m_onCard.queue ? m_onCard.queue : series.front()->card();
    const std::size_t bytes = series.size() * series.front()->size() * sizeof(double);
    const std::size_t toSend = queue ? 0 : bytes;
    const std::size_t toFetch = series.front()->card() ? bytes : 0;
    // The processor sways the last bits, so a limit on the threads must not sway its choice.
    const double saved = effort.coreSeconds / std::max(std::thread::hardware_concurrency(), 1U) +
                         (static_cast<double>(toFetch) - static_cast<double>(toSend)) / busBytesPerSecond;
    const bool asked = settings.processor == Processor::Gpu;
    if (!queue && (asked || saved > (gpuIsStarted() ? cardCallSeconds : cardStartSeconds)))
        queue = openCardQueue(card);
    // The other half of the memory is left to the display, and to the solver.
    if (!queue || (!asked && effort.work / queue->peakWork() > saved) ||
        secondsOfWarp(*queue, effort.workOfWarp) > longestWarpSeconds ||
        effort.bytes + toSend > queue->freeBytes() / 2)
        return nullptr;
    if (!m_onCard.queue)
        m_onCard = {queue, sendTo(queue, series)};
    return &m_onCard;
}

} // namespace pagefit
