#include "io/import/pages/import_pages.h"

#include "compute/base/parallel.h"
#include "compute/pages/narrow_pages.h"
#include "io/files/limits.h"
#include "io/import/pages/plan.h"
#include "io/import/pages/stack.h"
#include "io/run/adjust.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

namespace pagefit {
namespace {

/// Reads the chosen pages, numbered without gaps.
struct ChosenPageReader {
    std::array<PagedSide, 2> sides;
    std::array<std::vector<double>, 2> gains;
    std::vector<PageRange> chosen;
    Shape shape; ///< as stored, with the number of chosen pages
    bool oneA;

    /// A side that has no target is left alone. One with gains must be in doubles.
    void read(PageRange pages, std::array<SliceTarget, 2> targets, const Progress& progress) const
    {
        const std::array<std::size_t, 2> values{
            targets[0].place == nullptr ? 0 : shape.rows * shape.columns * (oneA ? 1 : pages.count),
            targets[1].place == nullptr ? 0 : shape.rows * shape.outputs * pages.count};
        std::atomic<std::size_t> done = 0;
        const auto copied = [&](std::size_t elements) {
            progress.report("Reading", static_cast<double>(done += elements) /
                                           static_cast<double>(values[0] + values[1]));
        };
        parallelFor(2, 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t side = begin; side < end; ++side) {
                if (values[side] == 0)
                    continue;
                copyPages(sides[side], oneA && side == 0 ? std::vector{PageRange{0, 1}} : inFile(pages),
                          targets[side], copied);
                const std::size_t parts = isComplex(targets[side].element) ? 2 : 1;
                if (!gains[side].empty())
                    applyGains(gains[side], parts * shape.rows,
                               std::span(static_cast<double*>(targets[side].place), parts * values[side]));
            }
        });
        if (values[1] > 0 && pages.end() == shape.pages)
            finishReading();
    }

    [[nodiscard]] std::vector<PageRange> inFile(PageRange pages) const
    {
        std::vector<PageRange> stored;
        std::size_t position = 0;
        for (const PageRange range : chosen) {
            const std::size_t begin = std::max(position, pages.first);
            const std::size_t end = std::min(position + range.count, pages.end());
            if (begin < end)
                stored.push_back({range.first + begin - position, end - begin});
            position += range.count;
        }
        return stored;
    }

    void finishReading() const
    {
        for (const PagedSide& side : sides)
            for (const ArrayAsPages& part : side)
                part.array->finishReading();
    }

    [[nodiscard]] bool blockwise() const
    {
        const auto can = [](const ArrayAsPages& part) { return part.array->info.blockwise; };
        return std::ranges::all_of(sides[0], can) && std::ranges::all_of(sides[1], can);
    }
};

/// So many take 4 MiB as complex doubles, which is little beside the program.
constexpr std::size_t leastNarrowedValues = std::size_t{1} << 18;

bool fitsSingle(const Array& array)
{
    constexpr std::array types{"float32", "complex64", "float16", "int16", "uint16", "int8", "uint8"};
    return std::ranges::count(types, array.info.type) > 0 &&
           std::ranges::all_of(array.info.elements, [](const auto& piece) { return fitsSingle(*piece); });
}

/// The types that should hold A and B, where those are worth the trouble.
std::optional<std::array<Element, 2>> narrowElements(const ChosenPageReader& reader)
{
    std::array<Element, 2> elements{};
    for (std::size_t side = 0; side < elements.size(); ++side) {
        bool complex = false;
        bool single = reader.gains[side].empty();
        for (const ArrayAsPages& part : reader.sides[side]) {
            complex = complex || part.array->info.complex;
            single = single && fitsSingle(*part.array);
        }
        elements[side] = complex ? (single ? Element::Complex64 : Element::Complex128)
                                 : (single ? Element::Float32 : Element::Float64);
    }
    const auto [m, n, k, pages] = reader.shape;
    if (m * (n * (reader.oneA ? 1 : pages) + k * pages) < leastNarrowedValues ||
        elements == std::array{Element::Complex128, Element::Complex128})
        return std::nullopt;
    return elements;
}

/// False where a value does not suit its type.
bool readNarrow(const ChosenPageReader& reader, std::array<Element, 2> elements, const Progress& progress,
                Pages& pages)
{
    NarrowPages narrow(pages.shape, elements, reader.oneA);
    try {
        reader.read({0, pages.shape.pages},
                    {{{narrow.memory(0).data(), elements[0]}, {narrow.memory(1).data(), elements[1]}}},
                    progress);
    } catch (const TargetTooNarrow&) {
        return false;
    }
    narrow.handTo(pages);
    return true;
}

/// The pages to read at a time, or nothing where all fit in memory in these elements.
std::optional<std::size_t> pagesPerBlock(const Source& source, const ChosenPageReader& reader, bool toeplitz,
                                         std::size_t memory, std::size_t bytesPerCell,
                                         std::array<Element, 2> elements)
{
    constexpr double programBytes = 24 << 20;
    constexpr double largestBlockBytes = 64 << 20;
    const auto [rows, columns, outputs, pages] = reader.shape;
    const auto pageBytes =
        static_cast<double>(sizeof(Complex) * rows * ((reader.oneA ? 0 : columns) + outputs));
    const std::size_t unknowns = toeplitz ? rows : columns;
    // X and its errors, a few figures for each column, and a few for the page.
    const auto resultBytes =
        static_cast<double>(24 * unknowns * outputs + 16 * (unknowns + outputs) + 96 + bytesPerCell * rows);
    const double fixedBytes = programBytes +
                              static_cast<double>(reader.oneA ? bytesOf(elements[0]) * rows * columns : 0) +
                              resultBytes * static_cast<double>(pages);
    const double room = static_cast<double>(memory) - fixedBytes;
    // Other formats hold an unpacked or parsed copy while the batch is filled.
    const double heldBytes = static_cast<double>(pages) *
                             static_cast<double>(rows * ((reader.oneA ? 0 : columns) * bytesOf(elements[0]) +
                                                         outputs * bytesOf(elements[1])));
    const double dataBytes = heldBytes * (reader.blockwise() ? 1.05 : 2);
    if (dataBytes <= room)
        return std::nullopt;

    const auto text = [](double bytes) {
        return bytesText(static_cast<std::uint64_t>(std::min(bytes, 1e19)));
    };
    if (!reader.blockwise())
        throw InputError(fmt::format("{}: reading it would take {} of memory, and only {} may be used. {}",
                                     filesText(source), text(fixedBytes + dataBytes), bytesText(memory),
                                     blockFormatsAdvice));
    // A solver may hold copies of a block.
    const double blockBytes = std::min(room / 4, std::max(largestBlockBytes, pageBytes));
    if (blockBytes < pageBytes)
        throw InputError(
            fmt::format(
                "{}: even in blocks, its {} pages and their results would take {} of memory, and only {} "
                "may be used. Allow more memory, or take fewer pages.",
                filesText(source), pages, text(fixedBytes + 4 * pageBytes), bytesText(memory)),
            {{"Fit a part at a time", {{"pages"}}}});
    return static_cast<std::size_t>(blockBytes / pageBytes);
}

std::vector<double> readAxis(const Source& source, const PagePlan& plan, const std::vector<PageRange>& chosen)
{
    const Array& axis = *plan.arrangement.axis;
    std::vector<double> values;
    for (const PageRange range : chosen) {
        Buffer<Complex> stored(range.count);
        axis.read(range.first, stored);
        for (std::size_t i = 0; i < range.count; ++i) {
            if (!std::isfinite(stored[i].real()) || stored[i].imag() != 0)
                throw InputError(fmt::format("{}: value {} of the axis {} is not a finite real number.",
                                             filesText(source), range.first + i + 1, axis.info.name),
                                 {{"Correct it, or choose another axis", {{"axis"}}}});
            values.push_back(stored[i].real());
        }
    }
    return values;
}

/// As Batch::weights, for the chosen pages.
std::vector<double> readWeights(const Source& source, const ArrayAsPages& weights,
                                const std::vector<PageRange>& chosen)
{
    const std::size_t rows = weights.count(AxisRole::Row);
    const bool shared = weights.count(AxisRole::Page) == 1;
    const std::vector<PageRange> ranges = shared ? std::vector{PageRange{0, 1}} : chosen;
    const std::size_t step = (std::size_t{1} << 18) / rows + 1;
    std::vector<double> values;
    Buffer<Complex> stored;
    for (const PageRange range : ranges)
        for (std::size_t first = range.first; first < range.end(); first += step) {
            stored.resize(std::min(step, range.end() - first) * rows);
            copyPages({weights}, {{first, stored.size() / rows}}, stored.data());
            for (std::size_t index = 0; index < stored.size(); ++index) {
                const Complex value = stored[index];
                if (!std::isfinite(value.real()) || value.real() < 0 || value.imag() != 0)
                    throw InputError(
                        fmt::format("{}: the weight in {} of row {}{} is {}. Each must be a finite real "
                                    "number, and 0 or more.",
                                    filesText(source), weights.array->info.name, index % rows + 1,
                                    shared ? "" : fmt::format(" on page {}", first + index / rows + 1),
                                    value.imag() != 0 ? "complex" : fmt::format("{}", value.real())));
                values.push_back(value.real());
            }
        }
    if (std::ranges::max(values) == 0)
        throw InputError(fmt::format("{}: all weights in {} are 0, which leaves nothing to fit.",
                                     filesText(source), weights.array->info.name));
    return values;
}

double storedRoundoffOf(const std::string& type)
{
    return type == "float32" || type == "complex64"           ? 0x1p-24
           : type.ends_with("float16") || type == "complex32" ? 0x1p-11
                                                              : 0;
}

Batch describePages(const Source& source, const PagePlan& plan, const ChosenPageReader& reader)
{
    Shape shape = reader.shape;
    if (plan.choice.toeplitz)
        shape.columns = shape.rows;
    Batch batch = describeBatch(shape, plan.choice.toeplitz);
    if (!plan.choice.toeplitz)
        batch.inputs = plan.inputs;
    batch.outputs = plan.outputs;
    batch.oneA = plan.arrangement.oneA;
    batch.findings = plan.arrangement.findings;
    if (const auto grid = plan.arrangement.b.front().grid();
        grid.size() > 1 && shape.pages == plan.arrangement.shape.pages)
        batch.grid = grid;
    for (const ArrayAsPages& part : plan.arrangement.a)
        batch.storedRoundoff = std::max(batch.storedRoundoff, storedRoundoffOf(part.array->info.type));
    batch.axisChannel = plan.axis;
    batch.hasAxis = plan.arrangement.axis || plan.choice.evenAxis;

    batch.provenance = provenanceOfRows(*plan.arrangement.b.front().array);

    const EvenAxis even = plan.choice.evenAxis.value_or(EvenAxis{1, 1});
    std::size_t page = 0;
    for (const PageRange range : reader.chosen)
        for (std::size_t stored = range.first; stored < range.end(); ++stored, ++page) {
            batch.pageNumbers[page] = stored + 1;
            batch.axis[page] = even.start + even.step * static_cast<double>(stored);
        }
    if (plan.arrangement.axis)
        batch.axis = readAxis(source, plan, reader.chosen);
    return batch;
}

} // namespace

Input importPages(const Source& source, const ImportSettings& settings, const Progress& progress,
                  std::optional<std::size_t> memoryLimit, std::size_t bytesPerCell)
{
    const PagePlan plan = planPages(source, settings.arrays);
    const Arrangement& arrangement = plan.arrangement;
    checkGains(settings.gainsA, arrangement.shape.columns, 'A');
    checkGains(settings.gainsB, arrangement.shape.outputs, 'B');
    ChosenPageReader reader{{arrangement.a, arrangement.b},
                            {settings.gainsA, settings.gainsB},
                            chosenPages(settings.pages, arrangement.shape.pages),
                            arrangement.shape,
                            arrangement.oneA};
    reader.shape.pages = 0;
    for (const PageRange range : reader.chosen)
        reader.shape.pages += range.count;
    // The batch and the fit each hold the weights, and reading them may take as much again.
    if (plan.weights && plan.weights->count(AxisRole::Page) > 1)
        bytesPerCell += 3 * sizeof(double);
    const auto blockFor = [&](std::array<Element, 2> elements) {
        return pagesPerBlock(source, reader, plan.choice.toeplitz, usableMemory(memoryLimit), bytesPerCell,
                             elements);
    };
    const auto elements = plan.choice.toeplitz ? std::nullopt : narrowElements(reader);
    const bool narrows = elements && !blockFor(*elements);

    Input imported{{}, settings, arrangement.notes};
    imported.settings.arrays = plan.choice;
    Batch& batch = imported.batch = describePages(source, plan, reader);
    if (plan.weights)
        batch.weights = readWeights(source, *plan.weights, reader.chosen);
    if (narrows && readNarrow(reader, *elements, progress, batch))
        return imported;
    const auto block = blockFor({Element::Complex128, Element::Complex128});
    batch.a.resize((batch.oneA ? 1 : block ? 0 : batch.shape.pages) * batch.aPerPage());
    if (block) {
        if (batch.oneA)
            reader.read({0, 1}, {batch.a.data(), {}}, {});
        batch.pagesPerRead = *block;
        const Source opened{.files = source.files, .savedAt = source.savedAt};
        batch.readPages = [reader, opened](PageRange pages, std::span<Complex> a, std::span<Complex> b) {
            requireUnchanged(opened);
            reader.read(pages, {reader.oneA ? nullptr : a.data(), b.data()}, {});
        };
        imported.notes.push_back(
            fmt::format("The pages do not all fit in memory, and are read {} at a time.", *block));
    } else {
        batch.b.resize(batch.shape.pages * batch.bPerPage());
        reader.read({0, batch.shape.pages}, {batch.a.data(), batch.b.data()}, progress);
    }
    return imported;
}

} // namespace pagefit
