#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pagefit {

/// All text in pagefit is UTF-8, whatever the system uses for paths.
[[nodiscard]] inline std::string pathText(const std::filesystem::path& path)
{
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

[[nodiscard]] inline std::filesystem::path pathFromText(std::string_view text)
{
    return std::u8string(text.begin(), text.end());
}

} // namespace pagefit
