#pragma once

#include "compute/base/progress.h"
#include "compute/solve/cuda/device_array.h"
#include "compute/solve/kernel/arrays.h"

extern "C" const unsigned char pagefit_utility_kernels[];
extern "C" const unsigned char pagefit_tiled_fit_kernels[];

namespace pagefit {

/// Queues the kernels on one stream, in launches that suit the card. All pointers are to its memory.
class Launcher {
public:
    Launcher(Card& card, const CardLimits& limits, CUstream stream)
        : m_card(card), m_limits(limits), m_stream(stream)
    {
    }

    /// Waits for the stream, whose work may still use the memory of the launcher and of its owner.
    ~Launcher() { m_card.tryTo(cudaDriver().waitForStream, m_stream); }

    /// Where there are several launches, `progress` hears of each, and can stop the rest.
    void fit(Shape shape, PageArrays pages, const FitArrays& results, const Progress& progress = {});
    void search(const Plan& plan, const PageArrays& pages, const SearchArrays& results);

    /// One A for all pages is factorised by the first fit, and again only after this.
    void forgetFactor() { m_factorIsKnown = false; }

private:
    template <class Results>
    void launch(const Plan& plan, const PageArrays& pages, const Results& results, const Progress& progress);

    void launchTiles(const Plan& plan, const PageArrays& pages, const FitArrays& results,
                     const Progress& progress);
    void startFit(const Plan& plan, const PageArrays& pages, const FitArrays& results,
                  const Progress& progress);
    [[nodiscard]] double* overflow(std::size_t doubles);
    [[nodiscard]] bool hasTensorCores();
    /// A display gets its turn between launches.
    void pauseBefore(std::size_t page, std::size_t pages, const Progress& progress);

    Card& m_card;
    CardLimits m_limits;
    CUstream m_stream;
    DeviceArray<double> m_overflow;
    DeviceArray<double> m_factor;
    bool m_factorIsKnown = false;
};

/// Threads for so many items, `each` to a thread.
[[nodiscard]] inline LaunchSize threadsFor(std::size_t items, std::size_t each = 4)
{
    constexpr unsigned threads = 256;
    return {items / (threads * each) + 1, threads};
}

} // namespace pagefit
