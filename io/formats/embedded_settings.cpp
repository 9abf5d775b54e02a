#include "io/formats/embedded_settings.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace pagefit {
namespace {

constexpr std::string_view settingsLead = "settings=";

} // namespace

std::vector<std::string> embeddedSettings(std::string_view json, std::size_t longestWord)
{
    std::vector<std::string> words;
    for (const unsigned char letter : json) {
        if (words.empty() || words.back().size() + 3 > longestWord)
            words.emplace_back(settingsLead);
        if (std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-')
            words.back() += static_cast<char>(letter);
        else
            words.back() += fmt::format("%{:02X}", letter);
    }
    return words;
}

bool takeEmbeddedSettings(std::string_view word, Source& source)
{
    if (!word.starts_with(settingsLead))
        return false;
    if (source.skipped.empty() || source.skipped.back().name != "settings" ||
        source.skipped.back().texts.empty())
        source.skipped.push_back({"settings", "it is text", {""}});
    for (std::size_t at = settingsLead.size(); at < word.size(); ++at) {
        auto letter = static_cast<unsigned char>(word[at]);
        if (letter == '%' && at + 2 < word.size()) {
            std::from_chars(&word[at + 1], &word[at + 2] + 1, letter, 16);
            at += 2;
        }
        source.skipped.back().texts.front() += static_cast<char>(letter);
    }
    return true;
}

} // namespace pagefit
