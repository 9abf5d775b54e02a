#include "app/cli/terminal_progress.h"

#include "compute/base/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace pagefit {

Progress TerminalProgress::listen()
{
    if (!standardErrorIsTerminal())
        return {};
    return {.listener = [this](std::string_view stage, double fraction) { show(stage, fraction); }};
}

void TerminalProgress::show(std::string_view stage, double fraction)
{
    const std::scoped_lock lock(m_mutex);
    if (m_clock.seconds() < m_nextSeconds)
        return;
    m_nextSeconds = m_clock.seconds() + 0.1;
    const std::string line = fmt::format("{:.70} {:3.0f}%", stage, 100 * std::clamp(fraction, 0.0, 1.0));
    m_width = std::max(m_width, line.size());
    std::cerr << fmt::format("{:<{}}\r", line, m_width);
}

void TerminalProgress::erase()
{
    const std::scoped_lock lock(m_mutex);
    if (m_width > 0)
        std::cerr << std::string(m_width, ' ') + '\r';
    m_width = 0;
}

} // namespace pagefit
