#include "io/import/pages/plan.h"

#include "compute/base/errors.h"
#include "io/analysis/setting_names.h"
#include "io/files/text.h"
#include "io/source/array_names.h"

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
    if (choice.axis.empty()) {
        Arrays axes = choice.evenAxis ? Arrays() : findAxisCandidates(source, *sides.a.front());
        if (!choice.weights.empty())
            std::erase(axes, findArray(source, choice.weights));
        return axes;
    }
    const auto axis = findAxis(source, choice.axis, *sides.a.front());
    if (!isVector(axis->info))
        throw InputError(
            fmt::format("{}: {} cannot be the axis. Choose a vector with one value for each page.",
                        filesText(source), listArrays({axis})));
    return {axis};
}

ArrayAsPages weightsFor(const Source& source, const ArrayChoice& choice, const Arrangement& arrangement)
{
    if (choice.toeplitz)
        throw InputError("Rows of a Toeplitz page cannot be weighted, since it would no longer be Toeplitz.",
                         {{"Use no weights", {{"weights", "none"}}}});
    const auto array = findArray(source, choice.weights);
    const std::vector<std::size_t>& lengths = array->info.shape;
    const auto [m, n, k, pages] = arrangement.shape;
    if (isVector(array->info) && array->info.size() == m)
        return {array, std::vector(lengths.size(), AxisRole::Row)};
    const std::vector<std::size_t> grid = arrangement.b.front().grid();
    for (const bool first :
         {arrangement.layout == Layout::PagesFirst, arrangement.layout != Layout::PagesFirst}) {
        ArrayAsPages columns{array, std::vector(lengths.size(), AxisRole::Page)};
        if (!lengths.empty())
            (first ? columns.roles.back() : columns.roles.front()) = AxisRole::Row;
        for (const ArrayAsPages& weights :
             {columns, seeAsPages(array, first ? Layout::PagesFirst : Layout::PagesLast, true)})
            if (weights.count(AxisRole::Row) == m && weights.count(AxisRole::Page) == pages &&
                array->info.size() == m * pages && (weights.grid().size() < 2 || weights.grid() == grid))
                return weights;
    }
    throw InputError(fmt::format("{}: {} cannot be the weights. There must be {}, one for each row, or "
                                 "{}×{}, one for each page and row.",
                                 filesText(source), listArrays({array}), m, pages, m),
                     {{"Choose other weights", {{"weights"}}}});
}

/// Cuts the first box from a range of pages on a grid, and returns how many it holds.
std::size_t takeBox(const ArrayAsPages& part, PageRange pages, std::size_t perPage, Slice& slice)
{
    std::size_t inner = part.count(AxisRole::Page);
    std::size_t taken = 0;
    for (const std::size_t axis : part.pageAxes()) {
        const std::size_t length = part.array->info.shape[axis];
        inner /= length;
        const std::size_t index = pages.first / inner % length;
        const bool whole = taken == 0 && pages.first % inner == 0 && pages.count >= inner;
        const std::size_t count = taken > 0 ? length
                                  : whole   ? std::min(pages.count / inner, length - index)
                                            : 1;
        slice.axes[axis] = {index, count, inner * perPage};
        taken = whole ? count * inner : taken;
    }
    return std::max<std::size_t>(taken, 1);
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
    plan.choice.oneA = arrangement.oneA;
    if (!choice.weights.empty()) {
        plan.weights = weightsFor(source, choice, arrangement);
        plan.choice.weights = plan.weights->array->info.name;
    }
    plan.inputs = channelsOf(arrangement.a, "A");
    plan.outputs = channelsOf(arrangement.b, "B");
    plan.axis = choice.evenAxis ? Channel{"frequency", "Hz"} : Channel{"page", ""};
    if (arrangement.axis) {
        plan.choice.axis = arrangement.axis->info.name;
        plan.axis = axisChannelOf(arrangement.axis->info);
    }
    return plan;
}

void copyPages(const PagedSide& side, const std::vector<PageRange>& ranges, SliceTarget target,
               const std::function<void(std::size_t)>& copied)
{
    const std::size_t rows = side.front().count(AxisRole::Row);
    const std::size_t perPage = rows * columnsOf(side);
    for (const ArrayAsPages& part : side) {
        Slice slice{.copied = copied};
        for (std::size_t axis = 0; axis < part.roles.size(); ++axis)
            slice.axes.push_back(
                {0, part.array->info.shape[axis], part.roles[axis] == AxisRole::Row ? 1 : rows});
        std::size_t copiedPages = 0;
        for (const PageRange pages : ranges) {
            for (std::size_t done = 0; done < pages.count;) {
                slice.target = target + (copiedPages + done) * perPage;
                done += takeBox(part, {pages.first + done, pages.count - done}, perPage, slice);
                part.array->copySlice(slice);
            }
            copiedPages += pages.count;
        }
        target = target + rows * part.count(AxisRole::Column);
    }
}

} // namespace pagefit
