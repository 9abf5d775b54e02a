#include "compute/base/remedy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pagefit {
namespace {

std::string quotedForShell(const std::string& word)
{
    if (word.find_first_of(" #'\"(){}[]<>|&;*?$`\\!~") == std::string::npos)
        return word;
    if (word.find_first_of("\"$`\\!") == std::string::npos)
        return '"' + word + '"';
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + '\'';
}

} // namespace

std::vector<std::string> Remedy::words() const
{
    std::vector<std::string> all;
    for (const Edit& edit : edits) {
        all.push_back("--" + edit.setting);
        if (!edit.value.empty())
            all.push_back(edit.value);
    }
    return all;
}

std::string Remedy::sentenceWithFlags() const
{
    std::vector<std::string> typed = words();
    std::ranges::transform(typed, typed.begin(), quotedForShell);
    return edits.empty() ? label + '.' : fmt::format("{} ({}).", label, fmt::join(typed, " "));
}

} // namespace pagefit
