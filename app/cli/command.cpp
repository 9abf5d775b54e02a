#include "app/cli/command.h"

#include "compute/base/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace pagefit {

Invocation::Invocation(const std::string& name, const std::string& job, const std::string& example,
                       std::vector<std::string> words)
    : arguments("pagefit-cli " + name, job, "pagefit-cli " + example, std::move(words))
{
    arguments.flag("--json", "Print one JSON object in place of the text", m_json);
}

void Invocation::print(const Json& json, const std::string& text)
{
    eraseProgress();
    std::cout << (m_json ? jsonText(json) : text) << std::flush;
}

Progress Invocation::progress()
{
    if (!standardErrorIsTerminal())
        return {};
    return {.listener = [this](std::string_view stage, double fraction) { showProgress(stage, fraction); }};
}

void Invocation::showProgress(std::string_view stage, double fraction)
{
    const std::scoped_lock lock(m_mutex);
    if (m_clock.seconds() < m_nextSeconds)
        return;
    m_nextSeconds = m_clock.seconds() + 0.1;
    const std::string line = fmt::format("{:.70} {:3.0f}%", stage, 100 * std::clamp(fraction, 0.0, 1.0));
    m_width = std::max(m_width, line.size());
    std::cerr << fmt::format("{:<{}}\r", line, m_width);
}

void Invocation::eraseProgress()
{
    const std::scoped_lock lock(m_mutex);
    if (m_width > 0)
        std::cerr << std::string(m_width, ' ') + '\r';
    m_width = 0;
}

} // namespace pagefit
