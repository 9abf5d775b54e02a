#include "app/cli/command.h"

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
    m_progress.erase();
    std::cout << (m_json ? jsonText(json) : text) << std::flush;
}

std::string tableText(const std::vector<std::vector<std::string>>& rows)
{
    const auto letters = [](const std::string& cell) {
        return static_cast<std::size_t>(
            std::ranges::count_if(cell, [](char byte) { return (byte & 0xc0) != 0x80; }));
    };
    std::vector<std::size_t> widths;
    for (const std::vector<std::string>& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], letters(row[column]));
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            text.append(row[column]).append(widths[column] + 2 - letters(row[column]), ' ');
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

} // namespace pagefit
