#include "io/series/series_plan.h"

#include "compute/base/platform.h"
#include "io/analysis/settings.h"
#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/open_source.h"
#include "io/import/applying.h"
#include "io/import/conditions.h"
#include "io/import/import_response.h"

#include <utility>

namespace pagefit {
namespace {

bool isFolder(const std::filesystem::path& path)
{
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

/// Its files or, where it has none, its folders.
std::vector<std::filesystem::path> membersInFolder(const std::filesystem::path& folder)
{
    try {
        std::vector<std::string> notes;
        return filesInFolder(folder, notes);
    } catch (const InputError&) {
        std::vector<std::filesystem::path> folders;
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
            if (isFolder(entry.path()) && !pathText(entry.path().filename()).starts_with('.'))
                folders.push_back(entry.path());
        if (folders.empty())
            throw;
        std::ranges::sort(folders);
        return folders;
    }
}

MemberFiles memberAt(const std::filesystem::path& path)
{
    MemberFiles member{plainText(pathText((path.has_filename() ? path : path.parent_path()).filename())),
                       {path}};
    try {
        std::vector<std::string> notes;
        if (isFolder(path))
            member.files = filesInFolder(path, notes);
    } catch (const InputError&) {
        // Running it tells the same, as that member's error.
    }
    return member;
}

/// Without what changes no member's answer.
Analysis decisiveSettings(Analysis analysis)
{
    analysis.files.clear();
    analysis.view = {};
    analysis.limitLines.clear();
    analysis.limitQuantity.clear();
    analysis.by.clear();
    analysis.loop.peakLimit.reset();
    return analysis;
}

std::size_t membersAtOnce(const SeriesPlan& plan)
{
    // Two bytes in a file may be a double in memory, and again as a spectrum, with a copy of each.
    constexpr std::uintmax_t growth = 32;
    std::uintmax_t largest = 1;
    for (const MemberFiles& member : plan.members) {
        std::uintmax_t bytes = 0;
        for (const std::filesystem::path& file : member.files)
            if (std::error_code error; std::filesystem::is_regular_file(file, error))
                bytes += std::filesystem::file_size(file, error);
        largest = std::max(largest, bytes);
    }
    return std::min<std::size_t>(usableMemory(plan.memoryLimit) / growth / largest, plan.members.size());
}

void runMember(const SeriesPlan& plan, const Series* earlier, Member& member, const Progress& progress)
{
    OpenRequest request = plan.requestFor(member.place);
    const MemberFiles& given = plan.members[member.place];
    member.own = given.own;
    for (const Member& old : earlier != nullptr ? std::span(earlier->members) : std::span<const Member>())
        if (old.name == member.name && old.own == given.own && old.outcome && old.outcome->model &&
            old.outcome->analysis.files == given.files)
            member.outcome = old.outcome;
    if (!request.source && (!member.outcome || !isBuiltInOrder(plan.analysis.by)))
        request.source = std::make_shared<const Source>(openSource(given.files, progress, plan.memoryLimit));
    if (!isBuiltInOrder(plan.analysis.by))
        member.value = statedValue(*request.source, plan.analysis.by);
    if (member.outcome) {
        member.outcome->analysis.loop = plan.analysis.loop;
        return;
    }
    fitToSource(request);
    auto input = std::make_shared<const Input>(openAnalysis(request, progress));
    request.source.reset();
    finishMember(member, run(std::move(request.analysis), std::move(input), {}, progress), progress);
}

} // namespace

std::vector<std::filesystem::path> SeriesPlan::files() const
{
    std::vector<std::filesystem::path> all;
    for (const MemberFiles& member : members)
        all.insert(all.end(), member.files.begin(), member.files.end());
    return all;
}

void SeriesPlan::add(const std::vector<std::filesystem::path>& paths)
{
    std::error_code ignored;
    std::set<std::filesystem::path> known;
    for (const MemberFiles& member : members)
        known.insert(realPath(member.files.at(0), ignored));
    for (const std::filesystem::path& path :
         paths.size() == 1 && isFolder(paths[0]) ? membersInFolder(paths[0]) : paths) {
        MemberFiles member = memberAt(path);
        if (const auto real = realPath(member.files.front(), ignored);
            !real.empty() && !known.insert(real).second)
            continue;
        // As with march/run.npz and april/run.npz.
        const std::string name = member.name;
        const auto withFolder = [&](const MemberFiles& one) {
            return plainText(pathText(absolutePath(one.files[0]).parent_path().filename()))
                .append("/")
                .append(name);
        };
        for (MemberFiles& other : members)
            if (other.name == name || other.name == withFolder(other)) {
                other.name = withFolder(other);
                member.name = withFolder(member);
            }
        members.push_back(std::move(member));
    }
    if (analysis.files.empty() && !members.empty())
        analysis.files = members.front().files;
}

void SeriesPlan::remove(std::size_t place)
{
    members.erase(members.begin() + static_cast<std::ptrdiff_t>(place));
    if (!sources.empty())
        sources.erase(sources.begin() + static_cast<std::ptrdiff_t>(place));
    analysis.import = requestApplying(analysis, members.front().files).analysis.import;
    analysis.files = members.front().files;
}

void SeriesPlan::apply(const Analysis& other)
{
    analysis = requestApplying(other, members.at(0).files).analysis;
    // What was chosen for one measurement may not suit the next.
    if (auto& recording = analysis.import.recording;
        recording && !std::exchange(recording->spectrum.reason, {}).empty())
        recording->spectrum.method = "auto";
}

OpenRequest SeriesPlan::requestFor(std::size_t place) const
{
    OpenRequest request = requestApplying(analysis, members[place].files, {});
    // Here they were meant for all.
    if (!analysis.options.excludedRows.empty())
        request.notes.pop_back();
    request.analysis.options = analysis.options;
    request.analysis.view = analysis.view;
    const auto& [rows, time, poles] = members[place].own;
    request.analysis.options.excludedRows = rows.value_or(analysis.options.excludedRows);
    if (auto& recording = request.analysis.import.recording; recording && time)
        recording->spectrum.time = time;
    if (poles)
        request.analysis.model.poles = poles;
    request.changedInputs = members[place].changedInputs;
    request.memoryLimit = memoryLimit;
    request.source = sources.empty() ? nullptr : sources[place];
    return request;
}

OwnChoices takeOwnChoices(Analysis& member, const Analysis& all)
{
    OwnChoices own;
    if (member.options.excludedRows != all.options.excludedRows)
        own.excludedRows = std::exchange(member.options.excludedRows, all.options.excludedRows);
    if (auto& recording = member.import.recording;
        recording && all.import.recording && recording->spectrum.time != all.import.recording->spectrum.time)
        own.time = std::exchange(recording->spectrum.time, all.import.recording->spectrum.time);
    if (member.model.poles != all.model.poles)
        own.poles = std::exchange(member.model.poles, all.model.poles);
    return own;
}

void fitToSource(OpenRequest& request)
{
    if (Analysis& analysis = request.analysis; analysis.import.recording && holdsResponse(*request.source)) {
        analysis.import = settingsOfResponse(analysis.import);
        analysis.options = {.band = analysis.options.band, .ignored = analysis.options.ignored};
    }
}

SeriesPlan planSeries(std::vector<std::filesystem::path> paths, std::span<const Edit> edits,
                      const std::optional<Analysis>& applied)
{
    SeriesPlan plan;
    if (const auto saved = std::ranges::find_if(paths, isAnalysisFile); saved != paths.end()) {
        plan = {loadSeries(*saved)};
        paths.erase(saved);
    }
    if (const auto second = std::ranges::find_if(paths, isAnalysisFile); second != paths.end())
        throw InputError(pathText(*second) +
                         ": this is a second saved analysis. One serves the whole series.");
    plan.add(paths);
    if (plan.members.empty())
        throw InputError("No file is named. Name a measurement for each member, or see --help.");
    if (applied)
        plan.apply(*applied);
    plan.analysis = edited(std::move(plan.analysis), edits);
    return plan;
}

Series runSeries(const SeriesPlan& plan, const Progress& progress, const Series* earlier)
{
    if (earlier != nullptr && decisiveSettings(earlier->analysis) != decisiveSettings(plan.analysis))
        earlier = nullptr;
    std::vector<Member> members;
    members.reserve(plan.members.size());
    for (const MemberFiles& member : plan.members)
        members.push_back({member.name, members.size()});
    forEachMember(members, membersAtOnce(plan), progress,
                  [&](Member& member, const Progress& within) { runMember(plan, earlier, member, within); });
    if (std::ranges::none_of(members, [](const Member& member) { return member.outcome.has_value(); }))
        throw InputError(members.at(0).error);
    return collectSeries(plan.analysis, std::move(members));
}

} // namespace pagefit
