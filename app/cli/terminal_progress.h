#pragma once

#include "compute/base/progress.h"
#include "compute/base/stopwatch.h"

#include <mutex>

namespace pagefit {

/// One line on standard error that rewrites itself, where that is a terminal.
class TerminalProgress {
public:
    ~TerminalProgress() { erase(); }

    [[nodiscard]] Progress listen();
    void erase();

private:
    void show(std::string_view stage, double fraction);

    std::mutex m_mutex;
    Stopwatch m_clock;
    double m_nextSeconds = 0.3; ///< quick work shows nothing
    std::size_t m_width = 0;
};

} // namespace pagefit
