#include "io/formats/embedded_settings.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace pagefit {
namespace {

constexpr std::string_view settingsLead = "settings=";

bool staysPlain(unsigned char letter)
{
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z') || letter == '_' || letter == '.' || letter == '-';
}

} // namespace

std::vector<std::string> embeddedSettings(std::string_view json, std::size_t longestWord)
{
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::vector<std::string> words;
    std::string word = std::string(settingsLead) + std::string(longestWord, ' ');
    for (std::size_t next = 0; next < json.size();) {
        char* end = &word[settingsLead.size()];
        for (const char* last = &word[longestWord - 3]; next < json.size() && end <= last; ++next) {
            const auto letter = static_cast<unsigned char>(json[next]);
            if (staysPlain(letter))
                *end++ = json[next];
            else
                end = std::ranges::copy(std::array{'%', digits[letter / 16], digits[letter % 16]}, end).out;
        }
        words.emplace_back(word.data(), end);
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
    std::string& text = source.skipped.back().texts.front();
    for (word.remove_prefix(settingsLead.size()); !word.empty();) {
        const std::size_t plain = std::min(word.find('%'), word.size());
        if (plain + 2 >= word.size()) {
            text += word;
            break;
        }
        unsigned char letter = '%';
        std::from_chars(&word[plain + 1], &word[plain + 2] + 1, letter, 16);
        text.append(word.substr(0, plain)) += static_cast<char>(letter);
        word.remove_prefix(plain + 3);
    }
    return true;
}

} // namespace pagefit
