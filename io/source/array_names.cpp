#include "io/source/array_names.h"

#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/source/time_units.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

constexpr std::string_view wordSeparators = "_ .-/";

bool separatesWords(char letter)
{
    return wordSeparators.find(letter) != std::string_view::npos;
}

bool isSmallLetter(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

/// Whether two letters belong to different words, as in "A_re", "Are", "A1re" and "forceRe", but not "bore".
bool wordsMeet(char before, char after)
{
    return !isSmallLetter(before) || !isSmallLetter(after);
}

std::optional<std::string> withoutPartWord(std::string_view name, std::string_view word)
{
    const std::string lower = lowerCase(name);
    for (const auto& [open, close] : {std::pair{"(", ")"}, {"[", "]"}, {"", ""}}) {
        const std::string ending = open + std::string(word) + close;
        if (lower.size() <= ending.size() || !lower.ends_with(ending))
            continue;
        std::string_view whole = name.substr(0, name.size() - ending.size());
        const bool apart = separatesWords(whole.back());
        // One letter alone marks a part only after a separator, or after a lone capital as in "Ar" and "Ai".
        const bool marks = word.size() > 1
                               ? wordsMeet(whole.back(), name[whole.size()])
                               : apart || splitScope(whole).leaf == "A" || splitScope(whole).leaf == "B";
        whole.remove_suffix(apart ? 1 : 0);
        if (marks && !whole.empty())
            return std::string(whole);
    }
    const auto [scope, leaf] = splitScope(name);
    if (word.size() == 1 || leaf.size() <= word.size() || !lowerCase(leaf).starts_with(word) ||
        !wordsMeet('a', leaf[word.size()]))
        return std::nullopt;
    std::string_view whole = trimmed(leaf.substr(word.size()));
    if (whole.size() > 2 && whole.front() == '(' && whole.back() == ')')
        whole = whole.substr(1, whole.size() - 2);
    else if (!whole.empty() && separatesWords(whole.front()))
        whole.remove_prefix(1);
    else if (whole.size() > 1 && whole[1] >= 'A' && whole[1] <= 'Z')
        return std::nullopt; // a word in capitals, such as "IMPULSE"
    return whole.empty() ? std::nullopt : std::optional(std::string(scope) + std::string(whole));
}

/// "A_1" for "A_re_1", which is how MATLAB's writetable names the columns of a matrix A_re.
std::optional<std::string> withoutInnerPartWord(std::string_view name, std::string_view word)
{
    const std::string lower = lowerCase(name);
    for (std::size_t at = lower.find(word, 1); at != std::string::npos; at = lower.find(word, at + 1)) {
        const std::string_view rest = name.substr(at + word.size());
        if (separatesWords(name[at - 1]) && !rest.empty() &&
            (separatesWords(rest[0]) || rest.find_first_of("0123456789([") == 0))
            return std::string(name.substr(0, at - 1)).append(rest);
    }
    return std::nullopt;
}

/// In lower case, without separators or a unit at its end.
std::string bareWord(std::string_view leaf, std::initializer_list<std::string_view> units)
{
    std::string word = lowerCase(leaf);
    std::erase_if(word, separatesWords);
    for (const std::string_view unit : units)
        if (word.size() > unit.size() && word.ends_with(unit))
            return word.substr(0, word.size() - unit.size());
    return word;
}

} // namespace

ScopedName splitScope(std::string_view name)
{
    const std::size_t start = name.find_last_of("./:") + 1;
    return {name.substr(0, start), name.substr(start)};
}

std::string_view lastNamePart(std::string_view name)
{
    if (const std::size_t quote = name.rfind("/'");
        name.ends_with('\'') && quote != std::string_view::npos && quote + 3 <= name.size())
        return name.substr(quote + 2, name.size() - quote - 3);
    return splitScope(name).leaf;
}

std::string nameWithinFile(const ArrayInfo& info)
{
    if (info.name.find(':') != std::string::npos)
        for (const std::filesystem::path& file : {info.file.stem(), info.file})
            if (const std::string lead = plainText(pathText(file)) + ':'; info.name.starts_with(lead))
                return info.name.substr(lead.size());
    return info.name;
}

std::optional<PartName> splitPartName(std::string_view name)
{
    for (const auto without : {withoutPartWord, withoutInnerPartWord})
        for (const std::string_view word : {"real", "imaginary", "imag", "re", "im", "r", "i"})
            if (auto whole = without(name, word))
                return PartName{std::move(*whole), word.front() == 'i'};
    return std::nullopt;
}

std::optional<std::size_t> frequencyNameRank(std::string_view leaf)
{
    static constexpr std::array<std::string_view, 11> names{
        "frequency", "frequencies", "freq", "freqs", "f",    "frequenz",
        "frequence", "fréquence",   "hz",   "axis",  "omega"};
    static constexpr std::array<std::string_view, 10> endings{"",    "axis", "vec",    "vector", "array",
                                                              "arr", "list", "values", "lines",  "grid"};
    const std::string word = bareWord(leaf, {"inhz", "khz", "hz"});
    for (std::size_t name = 0; name < names.size(); ++name)
        for (const std::string_view ending : endings)
            if (word.starts_with(names[name]) && std::string_view(word).substr(names[name].size()) == ending)
                return name + (ending.empty() ? 0 : names.size());
    return std::nullopt;
}

bool isTimeName(std::string_view leaf)
{
    const std::string word = bareWord(leaf, {"ms", "s"});
    return word == "t" || word == "zeit" || word == "second" || word.starts_with("time");
}

std::optional<double> secondsInColumn(std::string_view name, std::string_view unit)
{
    if (const auto seconds = secondsIn(unit))
        return seconds;
    name = lastNamePart(name);
    return secondsIn(name.substr(name.find_last_of("_ ") + 1));
}

bool namesTimes(std::string_view name, std::string_view unit)
{
    std::string bare = lowerCase(lastNamePart(name));
    std::erase_if(bare, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
    for (const std::string_view word :
         {"t", "time", "times", "timestamp", "timestamps", "timedomain", "timeaxis", "timevector", "tout",
          "elapsed", "elapsedtime", "seconds", "zeit", "temps"})
        if (bare == word ||
            (bare.starts_with(word) && secondsIn(std::string_view(bare).substr(word.size())) &&
             secondsInColumn(name, unit)))
            // T is as often a torque or a temperature.
            return word != "t" || secondsInColumn(name, unit) || (unit.empty() && lastNamePart(name) == "t");
    return false;
}

std::string sizesText(const std::vector<std::size_t>& shape)
{
    return shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, "×"));
}

std::string listArrays(const std::vector<std::shared_ptr<Array>>& arrays)
{
    constexpr std::size_t shown = 12;
    std::string text;
    for (std::size_t i = 0; i < std::min(arrays.size(), shown); ++i)
        text += fmt::format(
            "{}{} ({}{})", i > 0 ? ", " : "", arrays[i]->info.name, sizesText(arrays[i]->info.shape),
            arrays[i]->info.label.empty() || arrays[i]->info.layoutKnown ? "" : ", " + arrays[i]->info.label);
    return arrays.size() > shown ? fmt::format("{} and {} more", text, arrays.size() - shown) : text;
}

std::string filesText(const Source& source)
{
    constexpr std::size_t shown = 4;
    std::string text;
    for (std::size_t i = 0; i < std::min(source.files.size(), shown); ++i)
        text += (i > 0 ? ", " : "") + pathText(source.files[i]);
    return source.files.size() > shown ? fmt::format("{} and {} more", text, source.files.size() - shown)
                                       : text;
}

} // namespace pagefit
