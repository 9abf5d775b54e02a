#include "app/cli/command.h"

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
    m_progress.erase();
    std::cout << (m_json ? jsonText(json) : text) << std::flush;
}

} // namespace pagefit
