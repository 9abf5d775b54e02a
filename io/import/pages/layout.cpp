#include "io/import/pages/layout.h"

#include "io/analysis/setting_names.h"
#include "io/import/import.h"
#include "io/source/array_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pagefit {
namespace {

Layout oppositeOf(Layout layout)
{
    return layout == Layout::PagesFirst ? Layout::PagesLast : Layout::PagesFirst;
}

/// The first array that disagrees with A in a role or, where one A serves all pages, with its own side.
const ArrayAsPages* misfitIn(const Arrangement& arrangement, AxisRole role)
{
    for (const PagedSide* side : {&arrangement.a, &arrangement.b})
        for (const ArrayAsPages& part : *side) {
            const ArrayAsPages& first =
                arrangement.oneA && role == AxisRole::Page ? side->front() : arrangement.a.front();
            const bool grids = role == AxisRole::Page && part.grid().size() > 1 && first.grid().size() > 1;
            if (part.count(role) != first.count(role) || (grids && part.grid() != first.grid()))
                return &part;
        }
    return nullptr;
}

bool sizesAgree(const Arrangement& arrangement)
{
    return !misfitIn(arrangement, AxisRole::Page) && !misfitIn(arrangement, AxisRole::Row);
}

std::shared_ptr<Array> axisOfLength(const Arrays& axes, std::size_t length)
{
    const auto found = std::ranges::find(axes, length, [](const auto& axis) { return axis->info.size(); });
    return found == axes.end() ? nullptr : *found;
}

Arrangement arrangeAs(const Sides& sides, const Arrays& axes, Layout layout, bool paged)
{
    Arrangement arrangement{.layout = layout};
    for (const auto& array : sides.a)
        arrangement.a.push_back(seeAsPages(array, layout, paged));
    for (const auto& array : sides.b)
        arrangement.b.push_back(seeAsPages(array, layout, paged));
    const ArrayAsPages& first = arrangement.a.front();
    // SciPy saves a plain vector as a row.
    for (ArrayAsPages& part : arrangement.b)
        if (!paged && first.count(AxisRole::Row) > 1 &&
            part.array->info.shape == std::vector<std::size_t>{1, first.count(AxisRole::Row)})
            part.roles = {AxisRole::Column, AxisRole::Row};
    arrangement.shape = {first.count(AxisRole::Row), columnsOf(arrangement.a), columnsOf(arrangement.b),
                         first.count(AxisRole::Page)};
    arrangement.axis = axisOfLength(axes, arrangement.shape.pages);
    return arrangement;
}

/// Arrays of fewer than three axes are one page, unless their company or the axis says that they are many.
Arrangement arrangeUnder(const Sides& sides, const Arrays& axes, Layout layout, bool toeplitz)
{
    const Arrangement many = arrangeAs(sides, axes, layout, true);
    const Arrangement one = arrangeAs(sides, axes, layout, false);
    if (sides.a.front()->info.shape.size() >= 3 || sides.b.front()->info.shape.size() >= 3)
        return !sizesAgree(many) && sizesAgree(one) ? one : many;
    const bool saysMany = toeplitz ? one.shape.columns > 1 : many.axis && many.shape.pages > 1;
    return saysMany && sizesAgree(many) ? many : one;
}

/// A as one matrix, and B as pages.
Arrangement arrangeWithOneA(const Sides& sides, const Arrays& axes, Layout layout)
{
    Arrangement arrangement = arrangeAs(sides, axes, layout, false);
    const Arrangement many = arrangeAs(sides, axes, layout, true);
    const std::size_t rows = arrangement.shape.rows;
    if (many.b.front().count(AxisRole::Row) == rows &&
        (many.b.front().roles.size() > 2 || arrangement.b.front().count(AxisRole::Row) != rows))
        arrangement.b = many.b;
    arrangement.shape.outputs = columnsOf(arrangement.b);
    arrangement.shape.pages = arrangement.b.front().count(AxisRole::Page);
    arrangement.axis = axisOfLength(axes, arrangement.shape.pages);
    arrangement.oneA = true;
    return arrangement;
}

bool hasOneA(const Arrangement& arrangement)
{
    return arrangement.a.front().count(AxisRole::Page) == 1 && sizesAgree(arrangement);
}

std::string arrangementText(const Arrangement& arrangement)
{
    const Shape shape = arrangement.shape;
    const std::vector<std::size_t> grid = arrangement.b.front().grid();
    return fmt::format("{} {}{} with {}A {}×{} and B {}×{}", shape.pages, shape.pages == 1 ? "page" : "pages",
                       grid.size() > 1 ? fmt::format(" on a grid of {}", fmt::join(grid, "×")) : "",
                       arrangement.oneA ? "one " : "", shape.rows, shape.columns, shape.rows, shape.outputs);
}

bool isPlausible(const Arrangement& arrangement)
{
    const Shape shape = arrangement.shape;
    return sizesAgree(arrangement) && shape.rows >= shape.columns &&
           shape.pages > std::max(shape.rows, shape.outputs);
}

/// How well the axis supports a layout. One that A alone bears out still shows what the user meant.
int axisSupport(const Arrangement& arrangement)
{
    if (!arrangement.axis || arrangement.shape.pages == 1)
        return 0;
    return misfitIn(arrangement, AxisRole::Page) ? 1 : 2;
}

Remedy readAs(Layout layout, const std::string& label)
{
    return {label, {{"layout", settingName(layout)}}};
}

Arrangement decideLayout(const Source& source, const Arrangement& usual, const Arrangement& other)
{
    const int support = axisSupport(usual);
    const int otherSupport = axisSupport(other);
    if (support > otherSupport)
        return usual;
    if (otherSupport > support && (otherSupport == 2 || !sizesAgree(usual)))
        return other;
    if (!isPlausible(other) || other.shape == usual.shape)
        return usual;
    if (!sizesAgree(usual) || usual.shape.rows < usual.shape.columns)
        return other;
    throw ChoiceNeeded(fmt::format("{}: {} can be read in two ways.", filesText(source),
                                   listArrays({usual.a[0].array, usual.b[0].array})),
                       {readAs(usual.layout, "Read " + arrangementText(usual)),
                        readAs(other.layout, "Read " + arrangementText(other))});
}

void refuseMisfit(const Source& source, const Arrangement& arrangement, AxisRole role)
{
    const ArrayAsPages* misfit = misfitIn(arrangement, role);
    if (!misfit)
        return;
    const ArrayAsPages& a =
        (arrangement.oneA && role == AxisRole::Page ? arrangement.b : arrangement.a).front();
    if (a.count(role) == misfit->count(role))
        throw InputError(fmt::format("{}: the pages of {} lie on different grids. Give both the same.",
                                     filesText(source), listArrays({a.array, misfit->array})));
    const bool transposed = role == AxisRole::Row && a.count(AxisRole::Column) > a.count(AxisRole::Row) &&
                            a.count(AxisRole::Column) == misfit->count(AxisRole::Column);
    throw InputError(
        fmt::format("{}: the {} counts differ: {} has {} and {} has {}, with {} read as {}.{} Save both with "
                    "the same pages and rows, unless the pages lie along the other end.",
                    filesText(source), role == AxisRole::Page ? "page" : "row", a.array->info.name,
                    a.count(role), misfit->array->info.name, misfit->count(role),
                    listArrays({a.array, misfit->array}), settingName(arrangement.layout),
                    transposed
                        ? " The pages seem transposed: a row must be an experiment, and a column a channel."
                        : ""),
        {readAs(oppositeOf(arrangement.layout), "Read them from that end")});
}

void refuseBeyondLimits(const Source& source, const Arrangement& arrangement, bool toeplitz)
{
    const Shape shape = arrangement.shape;
    const std::string read = fmt::format("{}: read as {}, it holds {}", filesText(source),
                                         settingName(arrangement.layout), arrangementText(arrangement));
    if (toeplitz && shape.columns != 1)
        throw InputError(
            read + ". For a Toeplitz matrix, each page of A must be one column: the first of its matrix.");
    if (shape.rows > maxRows || shape.columns > maxColumns || shape.outputs > maxColumns)
        throw InputError(
            fmt::format("{}. A page may have up to {} rows and {} columns.", read, maxRows, maxColumns),
            {readAs(oppositeOf(arrangement.layout), "Take the pages from the other end"), nameChannels()});
}

void noteDecisions(Arrangement& arrangement, const Sides& sides, const Arrays& axes,
                   const ArrayChoice& choice)
{
    const ArrayAsPages& a = arrangement.a.front();
    const bool paged = !a.pageAxes().empty() || (arrangement.oneA && arrangement.shape.pages > 1);
    arrangement.notes.push_back(fmt::format(
        "Read {} and {}{}: {}{}.", listArrays(sides.a), listArrays(sides.b),
        paged ? fmt::format(" as {}", settingName(arrangement.layout)) : "", arrangementText(arrangement),
        arrangement.axis ? ", along " + arrangement.axis->info.name : ""));
    if (!arrangement.axis && !axes.empty())
        arrangement.notes.push_back(
            fmt::format("{} is not used as the axis, since its length is {} and the number of pages is {}.",
                        axes.front()->info.name, axes.front()->info.size(), arrangement.shape.pages));
    if (choice.layout && *choice.layout != arrangement.layout)
        arrangement.notes.emplace_back(
            "The layout given is not used, since the file itself says where the pages are.");
    if (!choice.toeplitz && arrangement.shape.rows < arrangement.shape.columns &&
        arrangement.shape.columns == arrangement.shape.outputs)
        arrangement.notes.emplace_back(
            "The pages have fewer rows than columns. Check that they were not saved transposed: "
            "a row is an experiment, and a column is a channel.");
}

/// Real arrays of four axes that all end in 2 are more often complex pages taken apart than a grid.
void askIfLastAxisHoldsParts(const Source& source, const Sides& sides)
{
    const auto mayHoldParts = [](const auto& array) {
        return !array->info.complex && array->info.shape.size() == 4 && array->info.shape.back() == 2;
    };
    if (std::ranges::all_of(sides.a, mayHoldParts) && std::ranges::all_of(sides.b, mayHoldParts))
        throw ChoiceNeeded(fmt::format("{}: the last axis of {} may hold real and imaginary parts. If so, "
                                       "save them as complex numbers.",
                                       filesText(source), listArrays({sides.a.front(), sides.b.front()})),
                           {readAs(sides.a.front()->info.habit, "Read them as a grid of real pages")});
}

/// The reading with one A under the first of the layouts that suits, unless another suits far better.
std::optional<Arrangement> oneAIfItFits(const Source& source, const Sides& sides, const Arrays& axes,
                                        const std::vector<Layout>& layouts)
{
    const Arrangement usual = arrangeWithOneA(sides, axes, layouts.front());
    const Arrangement other = arrangeWithOneA(sides, axes, layouts.back());
    if (hasOneA(usual) && hasOneA(other))
        return decideLayout(source, usual, other);
    if (hasOneA(usual) || hasOneA(other))
        return hasOneA(usual) ? usual : other;
    return {};
}

/// An A of two axes beside pages of B may be one matrix, or one column for each page.
void warnIfOneAFitsToo(Arrangement& arrangement, const Sides& sides, const Arrays& axes,
                       const std::vector<Layout>& layouts)
{
    for (const Layout layout : {arrangement.layout, layouts.front()}) {
        const Arrangement one = arrangeWithOneA(sides, axes, layout);
        if (sides.a.front()->info.shape.size() != 2 || sides.b.front()->info.shape.size() < 3 ||
            arrangement.shape.pages == 1 || !hasOneA(one) || one.shape.rows < one.shape.columns)
            continue;
        Remedy remedy{"Take one A for all pages", {{"one-a"}}};
        if (layout != arrangement.layout)
            remedy.edits.push_back({"layout", settingName(layout)});
        arrangement.findings.push_back({FindingKind::MaybeOneA,
                                        Severity::Caution,
                                        "A may be one matrix for all pages.",
                                        fmt::format("The arrays were read as {}, but could also be {}. If "
                                                    "the first is meant, save A with three axes.",
                                                    arrangementText(arrangement), arrangementText(one)),
                                        {},
                                        remedy});
        return;
    }
}

} // namespace

std::size_t ArrayAsPages::count(AxisRole role) const
{
    std::size_t product = 1;
    for (std::size_t axis = 0; axis < roles.size(); ++axis)
        product *= roles[axis] == role ? array->info.shape[axis] : 1;
    return product;
}

std::vector<std::size_t> ArrayAsPages::pageAxes() const
{
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < roles.size(); ++axis)
        if (roles[axis] == AxisRole::Page)
            axes.insert(roles.front() == AxisRole::Page ? axes.end() : axes.begin(), axis);
    return axes;
}

std::vector<std::size_t> ArrayAsPages::grid() const
{
    std::vector<std::size_t> lengths;
    for (std::size_t axis = 0; axis < roles.size(); ++axis)
        if (roles[axis] == AxisRole::Page && array->info.shape[axis] > 1)
            lengths.push_back(array->info.shape[axis]);
    return lengths;
}

std::size_t columnsOf(const PagedSide& side)
{
    std::size_t columns = 0;
    for (const ArrayAsPages& part : side)
        columns += part.count(AxisRole::Column);
    return columns;
}

ArrayAsPages seeAsPages(std::shared_ptr<Array> array, Layout layout, bool paged)
{
    const std::size_t rank = array->info.shape.size();
    paged = rank >= 3 || (paged && rank > 0);
    const std::size_t inPage = std::min<std::size_t>(paged ? rank - 1 : rank, 2);
    const bool first = (array->info.layoutKnown ? array->info.habit : layout) == Layout::PagesFirst;
    std::vector<AxisRole> roles(rank, AxisRole::Page);
    for (std::size_t axis = 0; axis < inPage; ++axis)
        roles[first ? rank - inPage + axis : axis] = axis == 0 ? AxisRole::Row : AxisRole::Column;
    return {std::move(array), std::move(roles)};
}

Arrangement arrangePages(const Source& source, const Sides& sides, const Arrays& axes,
                         const ArrayChoice& choice)
{
    const auto tellsLayout = [](const auto& array) { return array->info.layoutKnown; };
    const bool known = std::ranges::all_of(sides.a, tellsLayout) && std::ranges::all_of(sides.b, tellsLayout);
    if (!known && !choice.layout)
        askIfLastAxisHoldsParts(source, sides);
    const Layout habit = sides.a.front()->info.habit;
    const std::vector<Layout> layouts = known           ? std::vector{habit}
                                        : choice.layout ? std::vector{*choice.layout}
                                                        : std::vector{habit, oppositeOf(habit)};
    const auto under = [&](Layout layout) { return arrangeUnder(sides, axes, layout, choice.toeplitz); };
    Arrangement arrangement = choice.oneA ? arrangeWithOneA(sides, axes, layouts.front())
                              : layouts.size() == 1
                                  ? under(layouts.front())
                                  : decideLayout(source, under(habit), under(oppositeOf(habit)));
    if (choice.oneA || !sizesAgree(arrangement)) {
        // Without the option, a B of fewer axes that does not fit is a mistake.
        if (choice.oneA || sides.b.front()->info.shape.size() >= 3)
            arrangement = oneAIfItFits(source, sides, axes, layouts).value_or(arrangement);
    } else if (!known && !choice.toeplitz) {
        warnIfOneAFitsToo(arrangement, sides, axes, layouts);
    }
    if (const ArrayAsPages& a = arrangement.a.front(); arrangement.oneA && a.count(AxisRole::Page) > 1)
        throw InputError(fmt::format("{}: {} cannot be one A for all pages, since it holds {} pages.",
                                     filesText(source), listArrays({a.array}), a.count(AxisRole::Page)));
    refuseMisfit(source, arrangement, AxisRole::Page);
    refuseMisfit(source, arrangement, AxisRole::Row);
    refuseBeyondLimits(source, arrangement, choice.toeplitz);
    noteDecisions(arrangement, sides, axes, choice);
    return arrangement;
}

} // namespace pagefit
