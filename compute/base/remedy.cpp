#include "compute/base/remedy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pagefit {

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
    return edits.empty() ? label + '.' : fmt::format("{} ({}).", label, fmt::join(words(), " "));
}

} // namespace pagefit
