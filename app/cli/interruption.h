#pragma once

#include "compute/base/progress.h"

namespace pagefit {

/// While one exists, Ctrl-C or SIGTERM cancels the work instead of ending the program on the spot, so that
/// temporary files are removed. The signal takes its course when this is destroyed.
class DeferredInterruption {
public:
    DeferredInterruption();
    DeferredInterruption(const DeferredInterruption&) = delete;
    DeferredInterruption& operator=(const DeferredInterruption&) = delete;
    ~DeferredInterruption();

    /// A progress whose reports throw Cancelled after the signal.
    [[nodiscard]] static Progress watch(Progress progress);

private:
    void (*m_earlierInterrupt)(int);
    void (*m_earlierTerminate)(int);
};

} // namespace pagefit
