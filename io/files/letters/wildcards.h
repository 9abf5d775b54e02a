#pragma once

#include <filesystem>
#include <vector>

namespace pagefit {

/// What a path with * or ? stands for, in natural order, as Windows leaves that to each program. Letter case
/// does not matter, and hidden files are passed over. A path that exists, or matches nothing, stands for
/// itself.
[[nodiscard]] std::vector<std::filesystem::path> pathsMatching(const std::filesystem::path& pattern);

} // namespace pagefit
