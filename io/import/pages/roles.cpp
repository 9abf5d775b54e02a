#include "io/import/pages/roles.h"

#include "io/files/text.h"
#include "io/import/import.h"
#include "io/import/pages/reversed.h"
#include "io/import/pages/stack.h"
#include "io/source/array_names.h"
#include "io/source/lookup.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace pagefit {
namespace {

/// Pairs of names that say which side is which, the plainest first.
constexpr std::array<std::array<std::string_view, 2>, 6> sideNames{
    {{"A", "B"}, {"a", "b"}, {"inputs", "outputs"}, {"input", "output"}, {"lhs", "rhs"}, {"arr_0", "arr_1"}}};

template <class Test>
Arrays arraysWhere(const Arrays& arrays, Test test)
{
    Arrays found;
    std::ranges::copy_if(arrays, std::back_inserter(found),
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

std::shared_ptr<Array> arrayNamed(const Source& source, const std::string& name, const ArrayChoice& choice)
{
    if (isPattern(source, name))
        return stackRows(source, name, choice);
    const auto reversed = findReversed(source, name);
    return reversed ? reversed : findArray(source, name);
}

Arrays arraysNamed(const Source& source, const std::string& names, const ArrayChoice& choice)
{
    if (names.find(',') == std::string::npos || !arraysMeant(source, names).empty())
        return {arrayNamed(source, names, choice)};
    Arrays arrays;
    for (const std::string_view name : splitAt(names, ','))
        arrays.push_back(arrayNamed(source, std::string(name), choice));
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
    const auto found = std::ranges::find_if(source.skipped, [&](const SkippedItem& item) {
        return item.texts.empty() && hasLeaf(item.name, leaf);
    });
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

std::string ofEveryFile(const Array& array)
{
    return std::string(everyFile) + nameWithinFile(array.info);
}

/// The other side, where one was chosen.
Arrays partnerOf(const Source& source, const Arrays& chosen, std::size_t side, const ArrayChoice& choice)
{
    if (isRowStack(*chosen.front())) {
        const Arrays first = partnerOf(source, {chosen.front()->info.elements.front()}, side, choice);
        const bool ofFiles = !first.empty() && chosen.front()->info.name.starts_with(everyFile);
        return ofFiles ? Arrays{stackRows(source, ofEveryFile(*first[0]), choice)} : Arrays();
    }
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

/// Long real vectors or columns in a struct array or a cell are sooner signals than pages.
bool isSeriesOfSignals(const ArrayInfo& info)
{
    return !info.elements.empty() && !info.complex && std::max(info.shape[0], info.shape[1]) >= 256;
}

bool isTimeSeries(const ArrayInfo& info)
{
    constexpr std::size_t fewestSamples = 64;
    const std::string_view leaf = splitScope(info.name).leaf;
    return !info.complex && (!info.layoutKnown || isSeriesOfSignals(info)) && !info.holdsTimes &&
           !frequencyNameRank(leaf) && !isTimeName(leaf) && !splitPartName(info.name) &&
           (info.step || (!info.shape.empty() && std::ranges::max(info.shape) >= fewestSamples));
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
    if (std::ranges::adjacent_find(pairs, {}, [](const Sides& pair) { return pair.a[0]->info.file; }) ==
        pairs.end())
        remedies.push_back({fmt::format("Take the {} files as experiments", pairs.size()),
                            {{"a", ofEveryFile(*pairs[0].a[0])}, {"b", ofEveryFile(*pairs[0].b[0])}}});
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

/// The job would have used a damaged axis or imaginary part, had it been readable.
void requireUndamaged(const Source& source, const Sides& sides, const ArrayChoice& choice)
{
    for (const SkippedItem& item : source.skipped) {
        if (!item.damaged)
            continue;
        const auto [scope, leaf] = splitScope(item.name);
        const auto part = splitPartName(item.name);
        for (const Arrays* side : {&sides.a, &sides.b}) {
            const std::string name = nameWithinFile(side->front()->info);
            if ((part && part->whole == name) ||
                (choice.axis.empty() && !choice.evenAxis && frequencyNameRank(leaf) &&
                 name.starts_with(scope) && findAxisCandidates(source, *side->front()).empty()))
                refuseSkipped(source, item);
        }
    }
}

[[noreturn]] void askForChannels(const Source& source)
{
    Arrays channels = arraysWhere(source.arrays, isTimeSeries);
    if (const Arrays labelled =
            arraysWhere(channels, [](const ArrayInfo& info) { return !info.label.empty(); });
        labelled.size() > 1)
        channels = labelled;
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
        throw InputError(fmt::format("{}: it holds no arrays of numbers.{}", filesText(source),
                                     source.skipped.empty() ? " Save A and B in it." : skippedText(source)));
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
        sides.a = arraysNamed(source, choice.a, choice);
    if (!choice.b.empty())
        sides.b = arraysNamed(source, choice.b, choice);
    if (sides.a.empty() && sides.b.empty()) {
        const std::vector<Sides> pairs = pairsByName(source);
        if (pairs.size() > 1)
            askForPair(source, pairs);
        // An oscilloscope calls its channels A and B too.
        const auto isTime = [](const auto& array) {
            return isTimeName(splitScope(array->info.name).leaf) || array->info.holdsTimes ||
                   lastNamePart(array->info.name) == "Tinterval";
        };
        if (!pairs.empty() &&
            (pairs[0].a[0]->info.shape.size() == 1 ||
             (isVector(pairs[0].a[0]->info) && !arraysWithLeaf(source, "tinterval").empty())) &&
            looksLikeRecording(source) && std::ranges::any_of(source.arrays, isTime))
            askForChannels(source);
        if (!pairs.empty()) {
            sides = pairs.front();
            askIfPartsMayBelongTogether(source, sides);
        }
    } else if (sides.a.empty()) {
        sides.a = partnerOf(source, sides.b, 0, choice);
    } else if (sides.b.empty()) {
        sides.b = partnerOf(source, sides.a, 1, choice);
    }
    if (sides.a.empty() || sides.b.empty())
        askForSides(source, sides);
    if (isRowStack(*sides.a[0]) && isRowStack(*sides.b[0])) {
        const ArrayInfo& a = sides.a[0]->info;
        requirePairedStacks(a.elements, sides.b[0]->info.elements);
        // Vectors suit either layout, and both sides must have the one that is saved.
        if (isVector(a.elements[0]->info) && a.habit != sides.b[0]->info.habit)
            sides.a[0] = stackRows(source, std::string(a.name),
                                   {.axis = choice.axis, .layout = sides.b[0]->info.habit});
    }
    requireUndamaged(source, sides, choice);
    const auto reversed = plausiblyReversed(source, sides, choice);
    if (!reversed)
        return sides;
    // Without an axis, or with as many inputs as outputs, the arrays also fit as they are stored.
    if (sides.a[0]->info.shape == sides.b[0]->info.shape ||
        (choice.axis.empty() && findAxisCandidates(source, *sides.a[0]).empty()))
        throw ChoiceNeeded(
            fmt::format("{}: {} may have their axes reversed, as Julia and Fortran write them.",
                        filesText(source), listArrays({sides.a[0], sides.b[0]})),
            {takeSides(*reversed, "Reverse the axes"),
             {"Read them as stored, with the pages first", {{"layout", "pages-first"}}},
             {"Read them as stored, with the pages last", {{"layout", "pages-last"}}}});
    return *reversed;
}

std::shared_ptr<Array> findAxis(const Source& source, const std::string& name, const Array& a)
{
    const Arrays found = isPattern(source, name) ? arraysMatching(source, name) : arraysMeant(source, name);
    const auto own =
        std::ranges::find(found, a.info.file, [](const auto& array) { return array->info.file; });
    const bool inEachFile = found.size() > 1 && found[0]->info.file != found[1]->info.file;
    return found.size() == 1 ? found[0] : inEachFile && own != found.end() ? *own : findArray(source, name);
}

Arrays findAxisCandidates(const Source& source, const Array& a)
{
    if (isRowStack(a))
        return findAxisCandidates(source, *a.info.elements.front());
    const ScopedName home = splitScope(a.info.name);
    // run1_f goes with run1_A.
    const std::string_view prefix = home.leaf.substr(0, home.leaf.find_last_of("_-") + 1);
    std::set<std::string_view> otherRuns;
    for (const auto& other : arraysWithLeaf(source, home.leaf))
        otherRuns.insert(splitScope(other->info.name).scope);
    // Nearer scopes come first, then plainer names. The axis of another run is no candidate.
    std::multimap<std::pair<std::size_t, std::size_t>, std::shared_ptr<Array>> ranked;
    for (const auto& array : source.arrays) {
        const auto [scope, leaf] = splitScope(array->info.name);
        auto rank = frequencyNameRank(leaf.substr(leaf.starts_with(prefix) ? prefix.size() : 0));
        if (leaf == "arr_2" && home.leaf == "arr_0")
            rank = 0;
        const bool above = home.scope.starts_with(scope);
        if (rank && isVector(array->info) && (above || !otherRuns.contains(scope)))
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
        return info.shape.size() == 3 && (info.complex || (info.layoutKnown && !isSeriesOfSignals(info))) &&
               !isVector(info);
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
