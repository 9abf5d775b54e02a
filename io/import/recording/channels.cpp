#include "io/import/recording/channels.h"

#include "compute/base/errors.h"
#include "compute/estimate/segmentation.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/import/pages/roles.h"
#include "io/import/recording/clock.h"
#include "io/source/array_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

/// "time", "channel" or "run" for each axis.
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

/// Without the STEM: or PATH: that tells the namesakes of several files apart.
std::string nameWithinFile(const ArrayInfo& info)
{
    for (const std::string& file : {pathText(info.file), pathText(info.file.stem())})
        if (info.name.starts_with(file + ':'))
            return info.name.substr(file.size() + 1);
    return info.name;
}

/// TDMS paths are too long for the title of a plot, and numbers say too little.
std::string shownChannelName(const ArrayInfo& info, const std::string& typed)
{
    if (typed.starts_with("/'"))
        return std::string(lastNamePart(typed));
    return info.label.empty() ? typed : fmt::format("{} {}", typed, info.label);
}

/// One name, held by one array or by one in each of several files.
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
            if (grids.back().channel.size != size() || array->info.unit != arrays[0]->info.unit)
                refuseAsChannel(array->info,
                                fmt::format("differs from its namesake in {} in its unit or its number of "
                                            "channels. Stack only runs of the same kind.",
                                            pathText(arrays[0]->info.file)));
        }
    }

    [[nodiscard]] std::size_t size() const { return grids[0].channel.size; }

    [[nodiscard]] RecordedChannel at(std::size_t index) const
    {
        const ArrayInfo& info = arrays[0]->info;
        const std::string suffix = size() > 1 ? fmt::format("[{}]", index + 1) : "";
        const std::string shown =
            shownChannelName(info, arrays.size() > 1 ? nameWithinFile(info) : info.name);
        RecordedChannel channel{typed + suffix, {shown + suffix, info.unit}};
        if (info.columns.size() == size()) {
            const auto& [name, unit] = info.columns[index];
            channel.channel = {name.empty() ? channel.channel.name : name, unit.empty() ? info.unit : unit};
        }
        for (std::size_t file = 0; file < arrays.size(); ++file) {
            const ChannelGrid& grid = grids[file];
            for (std::size_t run = 0; run < grid.runs(); ++run)
                channel.runs.push_back(
                    {arrays[file], grid.firstElement(index, run), grid.time.stride, grid.time.size});
        }
        return channel;
    }
};

std::vector<std::shared_ptr<Array>> namesakes(const Source& source, std::string_view name)
{
    std::vector<std::shared_ptr<Array>> found;
    std::ranges::copy_if(source.arrays, std::back_inserter(found),
                         [&](const auto& array) { return nameWithinFile(array->info) == name; });
    return found;
}

ChannelGroup findGroup(const Source& source, const std::string& name, std::span<const std::string> axes)
{
    if (name.starts_with(everyFile)) {
        const std::string bare = name.substr(everyFile.size());
        auto arrays = namesakes(source, bare);
        return {name, arrays.empty() ? std::vector{findArray(source, bare)} : std::move(arrays), axes};
    }
    if (const auto arrays = namesakes(source, name); arrays.size() > 1)
        throw InputError(fmt::format(
            "{0} files hold '{1}'. Write '{2}' for one of them, or '{3}{1}' to stack all as runs.",
            arrays.size(), name, arrays[0]->info.name, everyFile));
    return {name, {findArray(source, name)}, axes};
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
    return std::ranges::min_element(runs, {}, &Run::samples)->samples;
}

std::string RecordedChannel::where() const
{
    return fmt::format("'{}' in {}", typedName, pathText(info().file.filename()));
}

std::vector<RecordedChannel> findChannels(const Source& source, std::span<const std::string> names,
                                          std::span<const std::string> axes)
{
    std::vector<RecordedChannel> channels;
    for (const std::string& name : names) {
        const bool wholeName = std::ranges::any_of(source.arrays, [&](const auto& array) {
            const std::string bare = nameWithinFile(array->info);
            return name == bare || '/' + name == bare || name.ends_with(':' + bare);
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
        if (isTimeColumn(array->info) || (filesAsRuns && (holders.size() < 2 || holders[0] != array)))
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

std::string_view lastNamePart(std::string_view name)
{
    if (const std::size_t quote = name.rfind("/'"); name.ends_with('\'') && quote != std::string_view::npos)
        return name.substr(quote + 2, name.size() - quote - 3);
    return splitScope(name).leaf;
}

} // namespace pagefit
