#include "io/source/lookup.h"

#include "compute/base/errors.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace pagefit {
namespace {

enum class Match {
    Name,
    Qualified,
    AnyCase,
    Label,
    Ending,
    LabelInAnyCase,
    EndingInAnyCase,
    PartOfLabel,
    None
};

bool endsPathWith(std::string_view path, std::string_view name)
{
    return lastNamePart(path) == name ||
           (path.size() > name.size() && path.ends_with(name) &&
            std::string_view("./").find(path[path.size() - name.size() - 1]) != std::string_view::npos);
}

Match matchOf(const ArrayInfo& info, const std::string& typed)
{
    using enum Match;
    if (info.name == typed || info.name == "/" + typed)
        return Name;
    const std::string lead = plainText(pathText(info.file.stem())) + ':';
    if (info.name.ends_with(":" + typed) || info.name.ends_with(":/" + typed) || lead + info.name == typed)
        return Qualified;
    if (lowerCase(info.name) == lowerCase(typed))
        return AnyCase;
    const std::string name = typed.substr(typed.starts_with(lead) ? lead.size() : 0);
    const std::string path = nameWithinFile(info);
    if (name.empty())
        return None;
    if (info.label == name || info.alias == name || path == name)
        return Label;
    if (endsPathWith(path, name))
        return Ending;
    if (lowerCase(info.label) == lowerCase(name))
        return LabelInAnyCase;
    if (endsPathWith(lowerCase(path), lowerCase(name)))
        return EndingInAnyCase;
    return ('/' + info.label + '/').find('/' + name + '/') != std::string::npos ? PartOfLabel : None;
}

Match matchOfPattern(const ArrayInfo& info, const std::string& pattern)
{
    const std::string path = nameWithinFile(info);
    return info.size() == 1                                             ? Match::None
           : matchesPattern(path, pattern)                              ? Match::Name
           : matchesPattern(lastNamePart(path), pattern)                ? Match::Ending
           : !info.label.empty() && matchesPattern(info.label, pattern) ? Match::PartOfLabel
                                                                        : Match::None;
}

struct Closest {
    Match match = Match::None;
    Arrays arrays;
};

/// The elements of stacked arrays count only for a name that asks for one.
template <class Judge>
Closest closestArrays(const Source& source, std::string_view name, Judge judge)
{
    Closest closest;
    std::set<const Array*> seen;
    const auto consider = [&](const std::shared_ptr<Array>& array) {
        const Match match = judge(array->info);
        if (match < closest.match)
            closest = {match, {}};
        if (match == closest.match && match != Match::None && seen.insert(array.get()).second)
            closest.arrays.push_back(array);
    };
    for (const auto& array : source.arrays) {
        consider(array);
        if (name.find_first_of("({") != std::string_view::npos)
            std::ranges::for_each(array->info.elements, consider);
    }
    return closest;
}

ArrayInfo asArrayInfo(const SkippedItem& item)
{
    return {.name = item.name, .shape = {0}, .file = item.file};
}

/// "2" and "10" for u2 and u10.
std::vector<std::string> distinguishingParts(const Arrays& stack)
{
    const std::string& model = stack.front()->info.name;
    std::size_t front = model.size();
    std::size_t back = model.size();
    for (const auto& array : stack) {
        const std::string& name = array->info.name;
        front = std::min<std::size_t>(front, std::ranges::mismatch(name, model).in1 - name.begin());
        back = std::min<std::size_t>(
            back,
            std::mismatch(name.rbegin(), name.rend(), model.rbegin(), model.rend()).first - name.rbegin());
    }
    std::vector<std::string> parts;
    for (const auto& array : stack) {
        std::string part = lowerCase(array->info.name).substr(front);
        part.resize(part.size() - std::min(back, part.size()));
        parts.push_back(part.erase(0, part.find_first_not_of('0')));
    }
    return parts;
}

} // namespace

Arrays arraysMeant(const Source& source, const std::string& name)
{
    Closest closest = closestArrays(source, name, [&](const ArrayInfo& info) { return matchOf(info, name); });
    for (const SkippedItem& item : source.skipped)
        if (const Match match = matchOf(asArrayInfo(item), name);
            match < closest.match && closest.match > Match::Qualified &&
            (item.damaged || closest.arrays.empty() || (item.texts.empty() && closest.match != Match::Label)))
            refuseSkipped(source, item);
    return std::move(closest.arrays);
}

std::shared_ptr<Array> findArray(const Source& source, const std::string& name)
{
    const Arrays found = arraysMeant(source, name);
    if (found.size() == 1)
        return found.front();
    if (found.size() > 1)
        throw InputError(fmt::format("{}: '{}' could mean any of {}. Give one full name.", filesText(source),
                                     name, listArrays(found)));
    throw InputError(fmt::format("{}: there is no array named '{}'. {}", filesText(source), name,
                                 source.arrays.empty() ? "It holds no numbers."
                                                       : "Choose from: " + listArrays(source.arrays) + "."));
}

bool isPattern(const Source& source, const std::string& name)
{
    return name.find('*') != std::string::npos && std::ranges::none_of(source.arrays, [&](const auto& array) {
               return matchOf(array->info, name) <= Match::Label;
           });
}

Arrays arraysMatching(const Source& source, const std::string& pattern)
{
    const std::size_t colon = pattern.find(':');
    const std::string lead = pattern.substr(0, colon);
    const auto isOfLead = [&](const std::filesystem::path& file) {
        return lead == "*" || matchesPattern(pathText(file.stem()), lead);
    };
    const bool namesFiles =
        colon != std::string::npos && (lead == "*" || std::ranges::any_of(source.files, isOfLead));
    const std::string name = pattern.substr(namesFiles ? colon + 1 : 0);
    const bool starred = isPattern(source, name);
    const auto judge = [&](const ArrayInfo& info) {
        if (namesFiles && !isOfLead(info.file))
            return Match::None;
        return starred ? matchOfPattern(info, name) : std::max(matchOf(info, name), Match::Qualified);
    };
    Closest closest = closestArrays(source, name, judge);
    // A run must not drop out of the stack unseen.
    for (const SkippedItem& item : source.skipped)
        if (const Match match = judge(asArrayInfo(item)); item.texts.empty() && match != Match::None &&
                                                          match <= closest.match &&
                                                          (item.damaged || !starred))
            refuseSkipped(source, item);
    if (closest.arrays.empty())
        throw InputError(fmt::format("{}: no array matches '{}'. Choose from: {}.", filesText(source),
                                     pattern, listArrays(source.arrays)));
    const auto twice =
        std::ranges::adjacent_find(closest.arrays, {}, [](const auto& array) { return array->info.file; });
    if (!starred && twice != closest.arrays.end())
        throw InputError(fmt::format("{}: '{}' could mean any of {}. Give one full name.",
                                     pathText((*twice)->info.file), name, listArrays({twice[0], twice[1]})));
    return std::move(closest.arrays);
}

void sortNaturally(Arrays& arrays)
{
    std::ranges::stable_sort(arrays, naturallyBefore, [](const auto& array) {
        return pathText(array->info.file) + ':' + nameWithinFile(array->info);
    });
}

std::vector<std::string> stackedNames(const Arrays& stack)
{
    std::set<std::filesystem::path> files;
    std::set<std::filesystem::path> fileNames;
    for (const auto& array : stack) {
        files.insert(array->info.file);
        fileNames.insert(array->info.file.filename());
    }
    std::vector<std::string> names;
    for (const auto& array : stack) {
        const ArrayInfo& info = array->info;
        const std::string file =
            plainText(pathText(fileNames.size() == files.size() ? info.file.filename() : info.file));
        names.push_back(files.size() == 1              ? nameWithinFile(info)
                        : files.size() == stack.size() ? file
                                                       : nameWithinFile(info) + " in " + file);
    }
    return names;
}

void requirePairedStacks(const Arrays& first, const Arrays& second)
{
    if (first.size() < 2 || second.size() < 2)
        return;
    const std::vector<std::string> these = distinguishingParts(first);
    const std::vector<std::string> those = distinguishingParts(second);
    const std::set<std::string> known(these.begin(), these.end());
    const auto odd = static_cast<std::size_t>(std::ranges::mismatch(these, those).in1 - these.begin());
    if (odd < std::min(these.size(), those.size()) &&
        std::ranges::any_of(those, [&](const std::string& part) { return known.contains(part); }))
        throw InputError(fmt::format("{}: {} would be paired with {}, so one of the runs lacks its partner. "
                                     "Add it, or leave that run out.",
                                     pathText(first[odd]->info.file), first[odd]->info.name,
                                     second[odd]->info.name));
}

} // namespace pagefit
