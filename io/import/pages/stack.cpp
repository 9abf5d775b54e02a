#include "io/import/pages/stack.h"

#include "compute/base/errors.h"
#include "compute/pages/provenance.h"
#include "io/files/paths.h"
#include "io/source/array_names.h"
#include "io/source/lookup.h"
#include "io/source/slice.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace pagefit {
namespace {

/// Which of an array's axes are its pages, rows and columns. With fewer than three it is one experiment.
struct PieceAxes {
    static constexpr std::size_t none = SIZE_MAX;
    std::array<std::size_t, 3> places{none, none, none};
    std::array<std::size_t, 3> counts{1, 1, 1};

    PieceAxes(const ArrayInfo& info, Layout layout)
    {
        const std::vector<std::size_t>& shape = info.shape;
        const bool first = (info.layoutKnown ? info.habit : layout) == Layout::PagesFirst;
        if (shape.size() == 3)
            places = first ? std::array<std::size_t, 3>{0, 1, 2} : std::array<std::size_t, 3>{2, 0, 1};
        else if (shape.size() == 2 && isVector(info))
            places = {shape[0] == 1 ? 1U : 0U, none, shape[0] == 1 ? 0U : 1U};
        else if (shape.size() == 2)
            places = {first ? 0U : 1U, none, first ? 1U : 0U};
        else if (shape.size() == 1)
            places[0] = 0;
        for (std::size_t role = 0; role < 3; ++role)
            counts[role] = places[role] == none ? 1 : shape[places[role]];
    }
};

class RowStack final : public Array {
public:
    using Array::Array;

    [[nodiscard]] PieceAxes axesOf(const Array& piece) const { return {piece.info, info.habit}; }

    void copySlice(const Slice& slice) const override
    {
        const PieceAxes own = axesOf(*this);
        const SliceAxis rows = slice.axes[own.places[1]];
        std::size_t top = 0;
        for (const auto& piece : info.elements) {
            const PieceAxes axes = axesOf(*piece);
            const std::size_t begin = std::max(top, rows.first);
            const std::size_t end = std::min(top + axes.counts[1], rows.first + rows.count);
            if (begin < end) {
                Slice part{std::vector<SliceAxis>(piece->info.shape.size()),
                           slice.target + (begin - rows.first) * rows.stride, slice.copied};
                for (std::size_t role = 0; role < 3; ++role)
                    if (axes.places[role] != PieceAxes::none)
                        part.axes[axes.places[role]] = role == 1
                                                           ? SliceAxis{begin - top, end - begin, rows.stride}
                                                           : slice.axes[own.places[role]];
                piece->copySlice(part);
            }
            top += axes.counts[1];
        }
    }

    void read(std::size_t first, std::span<Complex> values) const override
    {
        const std::size_t line = info.shape[2];
        for (std::size_t count = 0; !values.empty(); first += count, values = values.subspan(count)) {
            count = std::min(values.size(), line - first % line);
            copySlice({{{first / line / info.shape[1], 1, 0},
                        {first / line % info.shape[1], 1, 0},
                        {first % line, count, 1}},
                       values.data()});
        }
    }

    void readReal(std::size_t first, std::span<double> values) const override
    {
        std::vector<Complex> whole(values.size());
        read(first, whole);
        std::ranges::transform(whole, values.begin(), [](Complex value) { return value.real(); });
    }

    void finishReading() const override
    {
        for (const auto& piece : info.elements)
            piece->finishReading();
    }
};

/// The length of the axis decides. Without one, a matrix has more pages than columns.
Layout layoutOfPiece(const ArrayInfo& info, const std::shared_ptr<Array>& axis, const ArrayChoice& choice)
{
    if (info.layoutKnown)
        return info.habit;
    if (choice.layout || info.shape.size() < 2 || info.shape.front() == info.shape.back())
        return choice.layout.value_or(info.habit);
    const std::size_t front = info.shape.front();
    const std::size_t back = info.shape.back();
    if (axis && (axis->info.size() == front || axis->info.size() == back))
        return axis->info.size() == front ? Layout::PagesFirst : Layout::PagesLast;
    if (info.shape.size() == 2 || (info.habit == Layout::PagesFirst ? front : back) == 1)
        return front > back ? Layout::PagesFirst : Layout::PagesLast;
    return info.habit;
}

void requireSameAxes(const Source& source, const Arrays& pieces, const Array& axis)
{
    std::set<std::filesystem::path> files;
    for (const auto& piece : pieces)
        files.insert(piece->info.file);
    const auto valuesOf = [](const Array& array) {
        std::vector<Complex> values(array.info.size());
        array.read(0, values);
        return values;
    };
    const std::vector<Complex> model = valuesOf(axis);
    const std::string name = nameWithinFile(axis.info);
    // A measured frequency wanders a little.
    const auto alike = [](Complex x, Complex y) { return !(std::abs(x - y) > 1e-3 * std::abs(x)); };
    for (const auto& other : source.arrays)
        if (files.contains(other->info.file) && nameWithinFile(other->info) == name &&
            (other->info.unit != axis.info.unit || !std::ranges::equal(model, valuesOf(*other), alike)))
            throw InputError(fmt::format(
                "{}: its axis {} differs from that of {}. Stack only files that have the same frequencies.",
                pathText(other->info.file), name, pathText(axis.info.file)));
}

} // namespace

std::shared_ptr<Array> stackRows(const Source& source, const std::string& pattern, const ArrayChoice& choice)
{
    Arrays pieces = arraysMatching(source, pattern);
    // A1_re and A1_im are in the stack already, as A1.
    if (std::ranges::any_of(pieces, [](const auto& piece) { return !splitPartName(piece->info.name); }))
        std::erase_if(pieces, [](const auto& piece) { return splitPartName(piece->info.name).has_value(); });
    sortNaturally(pieces);
    const ArrayInfo& first = pieces.front()->info;
    const Arrays axes = choice.axis.empty() ? findAxisCandidates(source, *pieces.front())
                                            : Arrays{findAxis(source, choice.axis, *pieces.front())};
    const Layout layout = layoutOfPiece(first, axes.empty() ? nullptr : axes.front(), choice);
    const auto [pages, ignored, columns] = PieceAxes(first, layout).counts;

    ArrayInfo info{.name = pattern,
                   .type = first.type,
                   .unit = first.unit,
                   .habit = layout,
                   .file = first.file,
                   .layoutKnown = true,
                   .blockwise = true,
                   .columns = first.columns};
    info.label = nameWithinFile(first) == nameWithinFile(pieces.back()->info)
                     ? std::string(lastNamePart(first.name))
                     : pattern;
    std::erase(info.label, '*');
    std::size_t rows = 0;
    for (const auto& piece : pieces) {
        const ArrayInfo& each = piece->info;
        const auto counts = PieceAxes(each, layout).counts;
        if (each.shape.size() > 3 || counts[0] != pages || counts[2] != columns || each.unit != first.unit ||
            each.columns != first.columns)
            throw InputError(fmt::format("{}: {} cannot be stacked on {}. Each must have up to three axes, "
                                         "and the same pages, columns and units.",
                                         pathText(each.file), listArrays({piece}),
                                         listArrays({pieces.front()})));
        rows += counts[1];
        info.complex = info.complex || each.complex;
        info.blockwise = info.blockwise && each.blockwise;
    }
    if (!axes.empty() && axes.front()->info.size() == pages)
        requireSameAxes(source, pieces, *axes.front());
    info.shape =
        layout == Layout::PagesFirst ? std::vector{pages, rows, columns} : std::vector{rows, columns, pages};
    info.elements = std::move(pieces);
    return std::make_shared<RowStack>(std::move(info));
}

Arrays stacksOfAllFiles(const Source& source)
{
    constexpr std::size_t mostStacks = 32;
    std::map<std::string, std::size_t> holders;
    Arrays stacks;
    for (const auto& array : source.arrays) {
        const std::string name = nameWithinFile(array->info);
        if (++holders[name] != source.files.size() / 2 + 1 || source.files.size() < 2 ||
            array->info.size() < 2 || frequencyNameRank(lastNamePart(name)) || stacks.size() == mostStacks)
            continue;
        try {
            stacks.push_back(stackRows(source, std::string(everyFile) + name, {}));
        } catch (const InputError&) {
            // Not every array of a file is a part of the pages.
        }
    }
    return stacks;
}

bool isRowStack(const Array& array)
{
    return dynamic_cast<const RowStack*>(&array) != nullptr;
}

std::shared_ptr<const Provenance> provenanceOfRows(const Array& array)
{
    const auto* stack = dynamic_cast<const RowStack*>(&array);
    if (stack == nullptr)
        return nullptr;
    auto provenance = std::make_shared<Provenance>();
    const std::vector<std::string> names = stackedNames(array.info.elements);
    for (std::size_t piece = 0; piece < names.size(); ++piece) {
        const std::size_t rows = stack->axesOf(*array.info.elements[piece]).counts[1];
        for (std::size_t row = 0; row < rows; ++row)
            provenance->runNames.push_back(rows == 1 ? names[piece]
                                                     : fmt::format("{}, row {}", names[piece], row + 1));
    }
    return provenance;
}

} // namespace pagefit
