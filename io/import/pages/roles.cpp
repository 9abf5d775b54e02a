#include "io/import/pages/roles.h"

#include "io/files/text.h"
#include "io/import/import.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace pagefit {
namespace {

/// Pairs of names that say which side is which, the plainest first.
constexpr std::array<std::array<std::string_view, 2>, 6> sideNames{
    {{"A", "B"}, {"a", "b"}, {"inputs", "outputs"}, {"input", "output"}, {"lhs", "rhs"}, {"arr_0", "arr_1"}}};

template <class Test>
Arrays arraysWhere(const Arrays& arrays, Test test)
{
    Arrays found;
    std::copy_if(arrays.begin(), arrays.end(), std::back_inserter(found),
                 [&](const auto& array) { return test(array->info); });
    return found;
}

/// A name in small letters stands for any case.
bool hasLeaf(std::string_view name, std::string_view leaf)
{
    const std::string_view own = splitScope(name).leaf;
    return own == leaf || lowerCase(own) == leaf;
}

Arrays arraysWithLeaf(const Source& source, std::string_view leaf)
{
    return arraysWhere(source.arrays, [&](const ArrayInfo& info) { return hasLeaf(info.name, leaf); });
}

Arrays arraysNamed(const Source& source, const std::string& names)
{
    const auto isListed = [&](const auto& array) { return array->info.name == names; };
    if (names.find(',') == std::string::npos ||
        std::any_of(source.arrays.begin(), source.arrays.end(), isListed))
        return {findArray(source, names)};
    Arrays arrays;
    for (const std::string_view name : splitAt(names, ','))
        arrays.push_back(findArray(source, std::string(name)));
    return arrays;
}

/// Pairs such as A_meas and B_meas, Amat and Bmat, or run1_A and run1_B: the same name but for one word.
std::vector<Sides> pairsDifferingInOneWord(const Source& source)
{
    std::map<std::string, std::shared_ptr<Array>> wholes;
    for (const auto& array : source.arrays)
        if (!splitPartName(array->info.name))
            wholes.emplace(array->info.name, array);
    const auto isSmall = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    const auto isSeparator = [](char letter) { return letter == '_' || letter == '-' || letter == ' '; };
    std::vector<Sides> pairs;
    for (const auto& [name, array] : wholes) {
        const std::string_view leaf = splitScope(name).leaf;
        std::string other = name;
        if (leaf.size() < 2 || array->info.shape.size() < 2 || isVector(array->info))
            continue;
        if ((leaf.front() == 'A' && array->info.shape.size() == 3) ||
            ((leaf.front() == 'A' || leaf.front() == 'a') && isSeparator(leaf[1])))
            ++other[name.size() - leaf.size()];
        else if (const char before = leaf[leaf.size() - 2];
                 (leaf.back() == 'A' && isSmall(before)) ||
                 ((leaf.back() == 'A' || leaf.back() == 'a') && isSeparator(before)))
            ++other.back();
        else
            continue;
        if (const auto partner = wholes.find(other); partner != wholes.end())
            pairs.push_back({{array}, {partner->second}});
    }
    return pairs;
}

std::vector<Sides> pairsOf(const Arrays& as, const Arrays& bs)
{
    if (as.size() == 1 && bs.size() == 1)
        return {{as, bs}};
    std::multimap<std::string_view, std::shared_ptr<Array>> byScope;
    for (const auto& b : bs)
        byScope.emplace(splitScope(b->info.name).scope, b);
    std::vector<Sides> pairs;
    for (const auto& a : as)
        for (auto [b, end] = byScope.equal_range(splitScope(a->info.name).scope); b != end; ++b)
            pairs.push_back({{a}, {b->second}});
    return pairs;
}

const SkippedItem* skippedWithLeaf(const Source& source, std::string_view leaf)
{
    const auto found =
        std::find_if(source.skipped.begin(), source.skipped.end(),
                     [&](const SkippedItem& item) { return item.text.empty() && hasLeaf(item.name, leaf); });
    return found == source.skipped.end() ? nullptr : &*found;
}

std::vector<Sides> pairsByName(const Source& source)
{
    for (const auto& [aLeaf, bLeaf] : sideNames) {
        const Arrays as = arraysWithLeaf(source, aLeaf);
        const Arrays bs = arraysWithLeaf(source, bLeaf);
        if (auto pairs = pairsOf(as, bs); !pairs.empty())
            return pairs;
        // A pair with a skipped side, such as a gpuArray named A, must not give way to a worse match.
        const SkippedItem* skippedA = as.empty() ? skippedWithLeaf(source, aLeaf) : nullptr;
        const SkippedItem* skippedB = bs.empty() ? skippedWithLeaf(source, bLeaf) : nullptr;
        if ((skippedA && (skippedB || !bs.empty())) || (skippedB && !as.empty()))
            refuseSkipped(source, skippedA ? *skippedA : *skippedB);
    }
    return pairsDifferingInOneWord(source);
}

/// The other side, where one was chosen.
Arrays partnerOf(const Source& source, const Arrays& chosen, std::size_t side)
{
    const std::string_view scope = splitScope(chosen.front()->info.name).scope;
    for (const auto& names : sideNames) {
        Arrays found = arraysWithLeaf(source, names[side]);
        std::erase(found, chosen.front());
        if (found.size() > 1)
            found = arraysWhere(found,
                                [&](const ArrayInfo& info) { return splitScope(info.name).scope == scope; });
        if (found.size() == 1)
            return found;
    }
    return {};
}

bool isTimeSeries(const ArrayInfo& info)
{
    constexpr std::size_t fewestSamples = 64;
    const std::string_view leaf = splitScope(info.name).leaf;
    return !info.complex && !info.layoutKnown && !frequencyNameRank(leaf) && !isTimeName(leaf) &&
           !splitPartName(info.name) &&
           (info.step || (!info.shape.empty() &&
                          *std::max_element(info.shape.begin(), info.shape.end()) >= fewestSamples));
}

/// Those with three axes where there are any, and else all that could be a side.
Arrays sideCandidates(const Source& source)
{
    const Arrays wholes = arraysWhere(source.arrays, [&](const ArrayInfo& info) {
        return info.size() > 1 && !(isVector(info) && frequencyNameRank(splitScope(info.name).leaf));
    });
    const Arrays paged = arraysWhere(wholes, [](const ArrayInfo& info) { return info.shape.size() == 3; });
    return paged.size() >= 2 ? paged : wholes;
}

Remedy takeSides(const Sides& sides, const std::string& label = {})
{
    const std::string a = namesOf(sides.a);
    const std::string b = namesOf(sides.b);
    return {label.empty() ? fmt::format("Fit {} on {}", b, a) : label, {{"a", a}, {"b", b}}};
}

[[noreturn]] void askForPair(const Source& source, const std::vector<Sides>& pairs)
{
    constexpr std::size_t shown = 8;
    std::vector<Remedy> remedies;
    for (const Sides& pair : std::span(pairs).first(std::min(pairs.size(), shown)))
        remedies.push_back(takeSides(pair));
    throw ChoiceNeeded(fmt::format("{}: there are {} pairs of A and B.", filesText(source), pairs.size()),
                       remedies);
}

/// A real A beside an A_im may be the real part, or the whole of what is meant.
void askIfPartsMayBelongTogether(const Source& source, const Sides& named)
{
    Sides joined = named;
    for (Arrays* side : {&joined.a, &joined.b}) {
        const std::string twin = complexTwinName(side->front()->info.name);
        const Arrays found =
            arraysWhere(source.arrays, [&](const ArrayInfo& info) { return info.name == twin; });
        if (!found.empty() && !side->front()->info.complex)
            *side = found;
    }
    if (joined.a != named.a || joined.b != named.b)
        throw ChoiceNeeded(fmt::format("{}: {} is real, but an imaginary part lies beside it.",
                                       filesText(source), namesOf(joined.a != named.a ? named.a : named.b)),
                           {takeSides(joined, "Join them"), takeSides(named, "Leave it out")});
}

[[noreturn]] void askForChannels(const Source& source)
{
    const Arrays channels = arraysWhere(source.arrays, isTimeSeries);
    const bool single = channels.size() == 1;
    const std::string input = channels.front()->info.name + (single ? "[1]" : "");
    const std::string output = single ? channels.front()->info.name + "[2]" : channels[1]->info.name;
    throw ChoiceNeeded(fmt::format("{}: this looks like a recording. It holds {}. Say which channels are "
                                   "inputs and which are outputs.",
                                   filesText(source), listArrays(channels)),
                       {{fmt::format("Take {} as the input and {} as the output", input, output),
                         {{"inputs", input}, {"outputs", output}}},
                        {"If it holds pages instead, name them", {{"a"}, {"b"}}}});
}

std::string skippedText(const Source& source)
{
    constexpr std::size_t shown = 4;
    std::string text;
    for (std::size_t i = 0; i < std::min(source.skipped.size(), shown); ++i)
        text += fmt::format("\n{} was skipped: {}.", source.skipped[i].name, source.skipped[i].reason);
    return text;
}

[[noreturn]] void askForSides(const Source& source, const Sides& chosen)
{
    const bool hasA = !chosen.a.empty() || !arraysWithLeaf(source, "a").empty();
    const bool hasB = !chosen.b.empty() || !arraysWithLeaf(source, "b").empty();
    if (!hasA && !hasB && looksLikeRecording(source))
        askForChannels(source);
    if (source.arrays.empty())
        throw InputError(fmt::format("{}: it holds no arrays of numbers. Save A and B in it.{}",
                                     filesText(source), skippedText(source)));
    const char* cause = hasA == hasB ? "the names do not say which array is A and which is B"
                        : hasA       ? "there is no B"
                                     : "there is no A";
    const Arrays candidates = sideCandidates(source);
    if (candidates.size() < 2)
        throw InputError(
            fmt::format("{}: {}. It holds only {}. Save both A and B in it, or name a second file.{}",
                        filesText(source), hasA == hasB ? "there is no pair of A and B" : cause,
                        listArrays(source.arrays), skippedText(source)));
    throw ChoiceNeeded(
        fmt::format("{}: {}. It holds {}. Name the inputs and the outputs.{}", filesText(source), cause,
                    listArrays(candidates), skippedText(source)),
        {takeSides({{candidates[0]}, {candidates[1]}}), takeSides({{candidates[1]}, {candidates[0]}})});
}

} // namespace

Sides findSides(const Source& source, const ArrayChoice& choice)
{
    Sides sides;
    if (!choice.a.empty())
        sides.a = arraysNamed(source, choice.a);
    if (!choice.b.empty())
        sides.b = arraysNamed(source, choice.b);
    if (sides.a.empty() && sides.b.empty()) {
        const std::vector<Sides> pairs = pairsByName(source);
        if (pairs.size() > 1)
            askForPair(source, pairs);
        // An oscilloscope calls its channels A and B too.
        const auto isTime = [](const auto& array) { return isTimeName(splitScope(array->info.name).leaf); };
        if (!pairs.empty() && pairs[0].a[0]->info.shape.size() == 1 && looksLikeRecording(source) &&
            std::any_of(source.arrays.begin(), source.arrays.end(), isTime))
            askForChannels(source);
        if (!pairs.empty()) {
            sides = pairs.front();
            askIfPartsMayBelongTogether(source, sides);
        }
    } else if (sides.a.empty()) {
        sides.a = partnerOf(source, sides.b, 0);
    } else if (sides.b.empty()) {
        sides.b = partnerOf(source, sides.a, 1);
    }
    if (sides.a.empty() || sides.b.empty())
        askForSides(source, sides);
    return sides;
}

Arrays findAxisCandidates(const Source& source, const Array& a)
{
    const ScopedName home = splitScope(a.info.name);
    // run1_f goes with run1_A.
    const std::string_view prefix = home.leaf.substr(0, home.leaf.find_last_of("_-") + 1);
    std::vector<std::string_view> otherRuns;
    for (const auto& other : arraysWithLeaf(source, home.leaf))
        otherRuns.push_back(splitScope(other->info.name).scope);
    // Nearer scopes come first, then plainer names. The axis of another run is no candidate.
    std::multimap<std::pair<std::size_t, std::size_t>, std::shared_ptr<Array>> ranked;
    for (const auto& array : source.arrays) {
        const auto [scope, leaf] = splitScope(array->info.name);
        auto rank = frequencyNameRank(leaf.substr(leaf.starts_with(prefix) ? prefix.size() : 0));
        if (leaf == "arr_2" && home.leaf == "arr_0")
            rank = 0;
        const bool above = home.scope.starts_with(scope);
        if (rank && isVector(array->info) &&
            (above || std::find(otherRuns.begin(), otherRuns.end(), scope) == otherRuns.end()))
            ranked.emplace(std::pair(above ? home.scope.size() - scope.size() : a.info.name.size(), *rank),
                           array);
    }
    Arrays candidates;
    for (const auto& entry : ranked)
        candidates.push_back(entry.second);
    return candidates;
}

std::size_t longAxes(const ArrayInfo& info)
{
    return std::count_if(info.shape.begin(), info.shape.end(), [](std::size_t size) { return size > 1; });
}

bool isVector(const ArrayInfo& info)
{
    return longAxes(info) <= 1;
}

bool holdsTimeSeries(const Source& source)
{
    return !arraysWhere(source.arrays, isTimeSeries).empty();
}

bool looksLikeRecording(const Source& source)
{
    const auto isPages = [](const ArrayInfo& info) {
        return info.shape.size() == 3 && (info.complex || info.layoutKnown) && !isVector(info);
    };
    return arraysWhere(source.arrays, isPages).empty() && holdsTimeSeries(source);
}

std::string namesOf(const Arrays& arrays)
{
    std::string names;
    for (const auto& array : arrays)
        names += (names.empty() ? "" : ",") + array->info.name;
    return names;
}

} // namespace pagefit
