#include "io/files/letters/wildcards.h"

#include "io/files/paths.h"
#include "io/files/text.h"

#include <algorithm>

namespace pagefit {
namespace {

std::vector<std::filesystem::path> existingMatches(const std::filesystem::path& pattern)
{
    std::error_code ignored;
    if (pattern.empty() || std::filesystem::exists(pattern, ignored))
        return {pattern};
    if (pathText(pattern).find_first_of("*?") == std::string::npos || !pattern.has_relative_path())
        return {};
    std::vector<std::filesystem::path> found;
    for (const std::filesystem::path& folder : existingMatches(pattern.parent_path()))
        for (const auto& entry : std::filesystem::directory_iterator(folder / ".", ignored)) {
            const std::string name = pathText(entry.path().filename());
            if (!name.starts_with('.') && !name.starts_with("~$") &&
                matchesPattern(lowerCase(name), lowerCase(pathText(pattern.filename()))))
                found.push_back(folder / entry.path().filename());
        }
    return found;
}

} // namespace

std::vector<std::filesystem::path> pathsMatching(const std::filesystem::path& pattern)
{
    std::vector<std::filesystem::path> found = existingMatches(pattern);
    if (found.empty())
        return {pattern};
    std::ranges::sort(found);
    std::ranges::stable_sort(found, naturallyBefore,
                             [](const auto& path) { return lowerCase(pathText(path)); });
    return found;
}

} // namespace pagefit
