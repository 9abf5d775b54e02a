#include "io/import/pages/plan.h"

#include "compute/base/errors.h"
#include "io/analysis/setting_names.h"
#include "io/files/text.h"
#include "io/source/array_names.h"
#include "io/source/slice.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {
namespace {

std::vector<Channel> channelsOf(const PagedSide& side, std::string_view letter)
{
    std::vector<Channel> channels;
    for (const ArrayAsPages& part : side) {
        const ArrayInfo& info = part.array->info;
        const std::size_t columns = part.count(AxisRole::Column);
        std::string stem = info.label.empty() ? std::string(splitScope(info.name).leaf) : info.label;
        const bool plain = lowerCase(stem) == lowerCase(letter) || stem.starts_with("arr_");
        for (std::size_t column = 0; column < columns; ++column) {
            Channel channel = info.columns.size() == columns ? info.columns[column] : Channel();
            if (channel.name.empty() && plain)
                channel.name = fmt::format("{}{}", letter, channels.size() + 1);
            else if (channel.name.empty())
                channel.name = columns == 1 ? stem : fmt::format("{} {}", stem, column + 1);
            if (channel.unit.empty())
                channel.unit = info.unit;
            channels.push_back(channel);
        }
    }
    return channels;
}

Channel axisChannelOf(const ArrayInfo& info)
{
    const std::string leaf(splitScope(info.name).leaf);
    const std::string lower = lowerCase(leaf);
    if (lower.starts_with("omega"))
        return {"angular frequency", info.unit.empty() ? "rad/s" : info.unit};
    if ((frequencyNameRank(leaf) || frequencyNameRank(leaf.substr(leaf.find_last_of("_-") + 1))) &&
        lower != "axis")
        return {"frequency", !info.unit.empty() ? info.unit : lower.ends_with("khz") ? "kHz" : "Hz"};
    return {leaf, info.unit};
}

Arrays axisCandidatesFor(const Source& source, const ArrayChoice& choice, const Sides& sides)
{
    if (choice.axis.empty())
        return choice.evenAxis ? Arrays() : findAxisCandidates(source, *sides.a.front());
    const auto axis = findArray(source, choice.axis);
    if (!isVector(axis->info))
        throw InputError(
            fmt::format("{}: {} cannot be the axis. Choose a vector with one value for each page.",
                        filesText(source), listArrays({axis})));
    return {axis};
}

} // namespace

PagePlan planPages(const Source& source, const ArrayChoice& choice)
{
    if (const auto even = choice.evenAxis;
        even && !(std::isfinite(even->start + even->step) && even->step != 0))
        throw InputError("The axis needs a finite start, and a step that is not 0.");
    const Sides sides = findSides(source, choice);
    const Arrays axes = axisCandidatesFor(source, choice, sides);
    PagePlan plan{arrangePages(source, sides, axes, choice), choice};
    const Arrangement& arrangement = plan.arrangement;
    if (!choice.axis.empty() && !arrangement.axis)
        throw InputError(fmt::format("{}: the axis {} has {} values, but read as {} there are {} pages.",
                                     filesText(source), choice.axis, axes.front()->info.size(),
                                     settingName(arrangement.layout), arrangement.shape.pages),
                         {{"Choose another axis or layout", {{"axis"}, {"layout"}}}});
    plan.choice.a = namesOf(sides.a);
    plan.choice.b = namesOf(sides.b);
    plan.choice.layout = arrangement.layout;
    plan.inputs = channelsOf(arrangement.a, "A");
    plan.outputs = channelsOf(arrangement.b, "B");
    plan.axis = choice.evenAxis ? Channel{"frequency", "Hz"} : Channel{"page", ""};
    if (arrangement.axis) {
        plan.choice.axis = arrangement.axis->info.name;
        plan.axis = axisChannelOf(arrangement.axis->info);
    }
    return plan;
}

void copyPages(const PagedSide& side, PageRange pages, Complex* target,
               const std::function<void(std::size_t)>& copied)
{
    const std::size_t rows = side.front().count(AxisRole::Row);
    std::size_t perPage = 0;
    for (const ArrayAsPages& part : side)
        perPage += rows * part.count(AxisRole::Column);
    for (const ArrayAsPages& part : side) {
        const std::size_t columns = part.count(AxisRole::Column);
        Slice slice{.target = target, .copied = copied};
        for (const AxisRole role : part.roles)
            slice.axes.push_back(role == AxisRole::Page  ? SliceAxis{pages.first, pages.count, perPage}
                                 : role == AxisRole::Row ? SliceAxis{0, rows, 1}
                                                         : SliceAxis{0, columns, rows});
        part.array->copySlice(slice);
        target += rows * columns;
    }
}

} // namespace pagefit
