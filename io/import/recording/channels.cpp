#include "io/import/recording/channels.h"

#include "compute/base/errors.h"
#include "compute/estimate/segmentation.h"
#include "compute/pages/provenance.h"
#include "compute/response/units.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/import/pages/roles.h"
#include "io/import/recording/time_base.h"
#include "io/source/array_names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace pagefit {
namespace {

/// How an array's elements divide into time, channels and runs.
struct ChannelGrid {
    struct Axis {
        std::size_t size = 1;
        std::size_t stride = 1;
    };

    Axis time;
    Axis channel;
    std::vector<Axis> runAxes; ///< in the order of the shape

    [[nodiscard]] std::size_t runs() const
    {
        std::size_t count = 1;
        for (const Axis& axis : runAxes)
            count *= axis.size;
        return count;
    }

    /// The last axis counts fastest.
    [[nodiscard]] std::size_t firstElement(std::size_t channelIndex, std::size_t run) const
    {
        std::size_t element = channelIndex * channel.stride;
        for (std::size_t axis = runAxes.size(); axis-- > 0;) {
            element += run % runAxes[axis].size * runAxes[axis].stride;
            run /= runAxes[axis].size;
        }
        return element;
    }
};

[[noreturn]] void refuseAsChannel(const ArrayInfo& info, std::string_view sentences,
                                  std::vector<Remedy> remedies = {})
{
    throw InputError(fmt::format("{}: '{}' {}", pathText(info.file), info.name, sentences),
                     std::move(remedies));
}

} // namespace

std::vector<std::string> axisRoles(const ArrayInfo& info, std::span<const std::string> asked)
{
    std::vector<std::string> roles(info.shape.size(), "run");
    if (asked.empty() || longAxes(info) == 1) {
        const auto longest =
            static_cast<std::size_t>(std::ranges::max_element(info.shape) - info.shape.begin());
        roles[longest] = std::string("time");
        if (roles.size() > 1)
            roles[longest == 0 ? 1 : 0] = std::string("channel");
        return roles;
    }
    const auto uses = [&](const char* role) {
        return static_cast<std::size_t>(std::ranges::count(asked, role));
    };
    if (uses("time") != 1 || uses("channel") > 1 || 1 + uses("channel") + uses("run") != asked.size())
        throw InputError(fmt::format("The axes are given as '{}'.", fmt::join(asked, ",")),
                         {{"Give one time, at most one channel, and run for the rest", {{"axes"}}}});
    if (asked.size() == roles.size())
        return {asked.begin(), asked.end()};
    if (asked.size() != longAxes(info))
        refuseAsChannel(info,
                        fmt::format("is {}, but the roles of {} axes are given.", fmt::join(info.shape, "×"),
                                    asked.size()),
                        {{"Give a role for each axis", {{"axes"}}}});
    for (std::size_t axis = 0, next = 0; axis < roles.size(); ++axis)
        if (info.shape[axis] > 1)
            roles[axis] = asked[next++];
    return roles;
}

namespace {

ChannelGrid channelGrid(const ArrayInfo& info, std::span<const std::string> axes)
{
    if (info.complex || info.spectrum)
        refuseAsChannel(info,
                        fmt::format("is {}, not a time series.", info.spectrum ? "a spectrum" : "complex"),
                        {{"Choose another channel, or name pages", {{"a"}, {"b"}}}});
    if (info.size() < shortestSegment)
        refuseAsChannel(
            info,
            fmt::format("has too few values for a time series ({}). Choose another channel.", info.size()));
    const std::vector<std::string> roles = axisRoles(info, axes);
    ChannelGrid grid;
    for (std::size_t axis = 0, before = 1; axis < roles.size(); before *= info.shape[axis++]) {
        const ChannelGrid::Axis each{info.shape[axis],
                                     info.columnMajor ? before : info.size() / (before * info.shape[axis])};
        if (roles[axis] == "run")
            grid.runAxes.push_back(each);
        else
            (roles[axis] == "time" ? grid.time : grid.channel) = each;
    }
    if (grid.runs() > maxRows)
        refuseAsChannel(info, fmt::format("would have {} runs, and the limit is {}.", grid.runs(), maxRows),
                        {{"Say which axis is time", {{"axes"}}}});
    return grid;
}

/// TDMS paths are too long for the title of a plot, and numbers say too little.
std::string shownChannelName(const ArrayInfo& info, const std::string& typed)
{
    if (typed.starts_with("/'"))
        return std::string(lastNamePart(typed));
    if (info.label.empty())
        return typed;
    return lastNamePart(typed).starts_with('#') ? fmt::format("{} {}", typed, info.label) : info.label;
}

/// One name, held by one array or by several that are stacked as runs.
struct ChannelGroup {
    std::string typed;
    std::vector<std::shared_ptr<Array>> arrays;
    std::vector<ChannelGrid> grids;

    ChannelGroup(std::string name, std::vector<std::shared_ptr<Array>> members,
                 std::span<const std::string> axes)
        : typed(std::move(name)), arrays(std::move(members))
    {
        for (const auto& array : arrays) {
            grids.push_back(channelGrid(array->info, axes));
            if (grids.back().channel.size != size() || (array->info.unit != arrays[0]->info.unit &&
                                                        !conversion(array->info.unit, arrays[0]->info.unit)))
                refuseAsChannel(array->info, fmt::format("differs from {} in its unit or its number of "
                                                         "channels. Stack only runs of the same kind.",
                                                         arrays[0]->info.name));
        }
    }

    [[nodiscard]] std::size_t size() const { return grids[0].channel.size; }

    [[nodiscard]] RecordedChannel at(std::size_t index) const
    {
        const ArrayInfo& info = arrays[0]->info;
        const std::string suffix = size() > 1 ? fmt::format("[{}]", index + 1) : "";
        const bool namesakes = nameWithinFile(arrays.back()->info) == nameWithinFile(info);
        const std::string shown =
            !namesakes ? typed : shownChannelName(info, arrays.size() > 1 ? nameWithinFile(info) : info.name);
        RecordedChannel channel{
            .typedName = typed + suffix, .channel = {shown + suffix, info.unit}, .stack = arrays};
        if (info.columns.size() == size() && (namesakes || size() > 1)) {
            const auto& [name, unit, node, direction] = info.columns[index];
            channel.channel = {name.empty() ? channel.channel.name : name, unit.empty() ? info.unit : unit};
        }
        for (std::size_t file = 0; file < arrays.size(); ++file) {
            const ChannelGrid& grid = grids[file];
            const ArrayInfo& own = arrays[file]->info;
            const std::string& unit = own.columns.size() == size() && !own.columns[index].unit.empty()
                                          ? own.columns[index].unit
                                          : own.unit;
            const double factor =
                unit == channel.channel.unit ? 1 : conversion(unit, channel.channel.unit).value_or(1);
            for (std::size_t run = 0; run < grid.runs(); ++run)
                channel.runs.push_back({arrays[file], grid.firstElement(index, run), grid.time.stride,
                                        grid.time.size, grid.firstElement(0, run), factor});
        }
        return channel;
    }
};

ChannelGroup findGroup(const Source& source, const std::string& name, std::span<const std::string> axes)
{
    if (isPattern(source, name)) {
        Arrays stack = arraysMatching(source, name);
        // Files that are stacked by one plain name keep the order in which they were given.
        if (name.find('*', name.starts_with(everyFile) ? 1 : 0) != std::string::npos)
            sortNaturally(stack);
        return {name, std::move(stack), axes};
    }
    if (const Arrays found = arraysMeant(source, name);
        found.size() > 1 && found[0]->info.file != found[1]->info.file)
        throw InputError(fmt::format(
            "{0} files hold '{1}'. Write '{2}' for one of them, or '{3}{1}' to stack all as runs.",
            found.size(), name, found[0]->info.name, everyFile));
    return {name, {findArray(source, name)}, axes};
}

/// "data[2]" for the name that the file gives to the second column of data.
std::optional<std::string> nameOfColumn(const Source& source, const std::string& name)
{
    const bool stacked = name.starts_with(everyFile);
    const std::string bare = name.substr(stacked ? everyFile.size() : 0);
    std::set<std::string> found;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        if (const auto column = std::ranges::find(info.columns, bare, &Channel::name);
            column != info.columns.end() && info.columns.size() > 1)
            found.insert(fmt::format("{}[{}]",
                                     stacked ? std::string(everyFile) + nameWithinFile(info) : info.name,
                                     column - info.columns.begin() + 1));
    }
    return found.size() == 1 && arraysMeant(source, bare).empty() ? std::optional(*found.begin())
                                                                  : std::nullopt;
}

/// A list is cut at every comma, but a name may hold some.
std::vector<std::string> withCommasRestored(const Source& source, std::span<const std::string> pieces)
{
    constexpr std::size_t mostCommas = 3;
    std::set<std::string> known;
    for (const auto& array : source.arrays) {
        known.insert({array->info.name, array->info.label, array->info.alias,
                      std::string(lastNamePart(array->info.name))});
        for (const Channel& column : array->info.columns)
            known.insert(column.name);
    }
    std::vector<std::string> names;
    for (std::size_t first = 0; first < pieces.size(); ++first) {
        names.push_back(pieces[first]);
        for (std::size_t count = 2;
             count <= std::min(mostCommas + 1, pieces.size() - first) && !known.contains(names.back());
             ++count)
            for (const char* comma : {", ", ","})
                if (std::string whole = fmt::format("{}", fmt::join(pieces.subspan(first, count), comma));
                    known.contains(whole) && !known.contains(names.back())) {
                    names.back() = std::move(whole);
                    first += count - 1;
                    break;
                }
    }
    return names;
}

/// "2-4" or "1,3", counted from 0.
std::vector<std::size_t> pickedChannels(std::string_view picks, const ChannelGroup& group)
{
    const auto number = [](std::string_view text) { return parseCount(trimmed(text)).value_or(0); };
    std::vector<std::size_t> indices;
    for (const std::string_view range : splitAt(picks, ',')) {
        const std::size_t first = number(range.substr(0, range.find('-')));
        const std::size_t last = number(range.substr(range.find('-') + 1));
        if (first < 1 || first > last || last > group.size())
            refuseAsChannel(
                group.arrays[0]->info,
                fmt::format("has channels 1 to {0}, so [{1}] picks none. Write, say, {2}[1] or {2}[1-{0}].",
                            group.size(), range, group.typed));
        for (std::size_t index = first - 1; index < last && indices.size() <= maxColumns; ++index)
            indices.push_back(index);
    }
    return indices;
}

} // namespace

std::size_t RecordedChannel::samples() const
{
    return std::ranges::max_element(runs, {}, &Run::samples)->samples;
}

std::string RecordedChannel::where() const
{
    return fmt::format("'{}' in {}", typedName, pathText(info().file.filename()));
}

std::vector<RecordedChannel> findChannels(const Source& source, std::span<const std::string> names,
                                          std::span<const std::string> axes)
{
    std::vector<RecordedChannel> channels;
    for (const std::string& typed : withCommasRestored(source, names)) {
        const std::string name = nameOfColumn(source, typed).value_or(typed);
        const bool wholeName = std::ranges::any_of(source.arrays, [&](const auto& array) {
            const std::string bare = nameWithinFile(array->info);
            return name == bare || '/' + name == bare || name.ends_with(':' + bare) ||
                   name == array->info.label || name == lastNamePart(bare);
        });
        const std::size_t bracket = wholeName || !name.ends_with(']') ? std::string::npos : name.rfind('[');
        const ChannelGroup group = findGroup(source, name.substr(0, bracket), axes);
        const std::string picks = bracket == std::string::npos
                                      ? fmt::format("1-{}", group.size())
                                      : name.substr(bracket + 1, name.size() - bracket - 2);
        const std::vector<std::size_t> indices = pickedChannels(picks, group);
        if (channels.size() + indices.size() > maxColumns)
            refuseAsChannel(group.arrays[0]->info,
                            fmt::format("makes more than {} channels. Pick some, as in {}[1-4].", maxColumns,
                                        group.typed),
                            {{"Say which axis holds the channels", {{"axes"}}}});
        for (const std::size_t index : indices)
            channels.push_back(group.at(index));
    }
    return channels;
}

std::vector<RecordedChannel> listChannels(const Source& source, std::span<const std::string> axes,
                                          bool filesAsRuns)
{
    std::map<std::string, std::vector<std::shared_ptr<Array>>> byName;
    for (const auto& array : source.arrays)
        byName[nameWithinFile(array->info)].push_back(array);
    std::vector<RecordedChannel> channels;
    for (const auto& array : source.arrays) {
        const std::string name = nameWithinFile(array->info);
        const auto& holders = byName[name];
        // The channels of a struct array are listed one by one.
        const Arrays& elements = array->info.elements;
        const bool listedApart =
            elements.size() > 1 && isVector(elements[0]->info) &&
            std::ranges::count(byName[nameWithinFile(elements[0]->info)], elements[0]) > 0;
        if (isTimeColumn(array->info) || array->info.holdsTimes || listedApart ||
            (filesAsRuns && (holders.size() < 2 || holders[0] != array)))
            continue;
        try {
            const ChannelGroup group(filesAsRuns ? std::string(everyFile) + name : array->info.name,
                                     filesAsRuns ? holders : std::vector{array}, axes);
            if (group.size() <= maxColumns && group.grids[0].time.size >= shortestSegment)
                for (std::size_t index = 0; index < group.size(); ++index)
                    channels.push_back(group.at(index));
        } catch (const InputError&) {
            // Not every array in a file is a time series.
        }
    }
    return channels;
}

void alignChannels(std::span<RecordedChannel> channels, std::vector<std::string>& notes)
{
    for (const RecordedChannel& channel : channels)
        requirePairedStacks(channels.front().stack, channel.stack);
    for (std::size_t run = 0; run < channels.front().runs.size(); ++run) {
        std::size_t shortest = SIZE_MAX;
        std::size_t longest = 0;
        for (const RecordedChannel& channel : channels) {
            if (run >= channel.runs.size() || !channel.runs[run].array->info.cutOff)
                shortest = 0;
            else
                shortest = std::min(shortest, channel.runs[run].samples);
            longest = std::max(longest, channel.runs[std::min(run, channel.runs.size() - 1)].samples);
        }
        // A channel of half the length may have half the rate.
        if (shortest == longest || 2 * shortest <= longest + 1)
            continue;
        for (RecordedChannel& channel : channels)
            channel.runs[run].samples = shortest;
        notes.push_back(
            fmt::format("The channels of {} end after {} to {} samples, and are cut to the shortest.",
                        pathText(channels.front().runs[run].array->info.file.filename()), shortest, longest));
    }
}

void addOrigins(std::span<const RecordedChannel> channels, Batch& batch)
{
    auto provenance = std::make_shared<Provenance>(batch.provenance ? *batch.provenance : Provenance());
    const RecordedChannel& first = channels.front();
    if (first.stack.size() > 1) {
        const std::vector<std::string> names = stackedNames(first.stack);
        std::size_t member = 0;
        for (const RecordedChannel::Run& run : first.runs) {
            member += run.array != first.stack[member] ? 1 : 0;
            provenance->runNames.push_back(names[member]);
        }
    }
    batch.provenance = std::move(provenance);
}

} // namespace pagefit
