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
    bool oneA;   ///< read() then leaves A alone

    void read(PageRange pages, std::span<Complex> a, std::span<Complex> b, const Progress& progress) const
    {
        const std::array<std::size_t, 2> perPage{oneA ? 0 : shape.rows * shape.columns,
                                                 shape.rows * shape.outputs};
        const std::array targets{a.first(pages.count * perPage[0]), b.first(pages.count * perPage[1])};
        const auto total = static_cast<double>(targets[0].size() + targets[1].size());
        std::atomic<std::size_t> done = 0;
        const auto copied = [&](std::size_t elements) {
            progress.report("Reading", static_cast<double>(done += elements) / total);
        };
        parallelFor(2, 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t side = std::max<std::size_t>(begin, oneA ? 1 : 0); side < end; ++side) {
                copyPages(sides[side], inFile(pages), targets[side].data(), copied);
                applyGains(gains[side], shape.rows, targets[side]);
            }
        });
        if (pages.end() == shape.pages)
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

/// Pages of a smaller type pass through complex doubles in so many blocks, each of at least so many values.
constexpr std::size_t narrowingBlocks = 16;
constexpr std::size_t leastNarrowedValues = std::size_t{1} << 18;

/// The types that should hold A and B, where those are worth the trouble.
std::optional<std::array<Element, 2>> narrowElements(const ChosenPageReader& reader)
{
    std::array<Element, 2> elements{};
    for (std::size_t side = 0; side < elements.size(); ++side) {
        bool complex = false;
        bool single = reader.gains[side].empty();
        for (const auto& [array, roles] : reader.sides[side]) {
            // Otherwise each block would pass over the whole file.
            const bool pagesFollow =
                !roles.empty() &&
                (array->info.columnMajor ? roles.back() : roles.front()) == AxisRole::Page &&
                (!array->info.columnMajor || std::ranges::count(roles, AxisRole::Page) == 1);
            if (!pagesFollow)
                return std::nullopt;
            complex = complex || array->info.complex;
            single = single && (array->info.type == "float32" || array->info.type == "complex64");
        }
        elements[side] = complex ? (single ? Element::Complex64 : Element::Complex128)
                                 : (single ? Element::Float32 : Element::Float64);
    }
    const auto [m, n, k, pages] = reader.shape;
    if (reader.oneA || pages < 4 || m * (n + k) * pages < leastNarrowedValues ||
        elements == std::array{Element::Complex128, Element::Complex128})
        return std::nullopt;
    return elements;
}

/// False where a value does not suit its type, as after a scale in the file.
bool readNarrow(const ChosenPageReader& reader, std::array<Element, 2> elements, const Progress& progress,
                Pages& pages)
{
    const std::size_t count = pages.shape.pages;
    const std::size_t step =
        std::max(count / narrowingBlocks, leastNarrowedValues / (pages.aPerPage() + pages.bPerPage())) + 1;
    NarrowPages narrow(pages.shape, elements);
    Buffer<Complex> a;
    Buffer<Complex> b;
    for (std::size_t first = 0; first < count; first += step) {
        progress.report("Reading", static_cast<double>(first) / static_cast<double>(count));
        const PageRange range{first, std::min(step, count - first)};
        a.resize(range.count * pages.aPerPage());
        b.resize(range.count * pages.bPerPage());
        reader.read(range, a, b, {});
        if (!narrow.store(first, a, b))
            return false;
    }
    narrow.handTo(pages);
    return true;
}

/// The pages to read at a time, or nothing where all fit in memory, in these elements if any are given.
std::optional<std::size_t> pagesPerBlock(const Source& source, const ChosenPageReader& reader, bool toeplitz,
                                         std::size_t memory, std::size_t bytesPerCell,
                                         std::optional<std::array<Element, 2>> elements)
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
                              static_cast<double>(reader.oneA ? sizeof(Complex) * rows * columns : 0) +
                              resultBytes * static_cast<double>(pages);
    const double room = static_cast<double>(memory) - fixedBytes;
    // Other formats hold an unpacked or parsed copy while the batch is filled.
    const std::size_t passing = pages / narrowingBlocks + 1;
    const double heldBytes = !elements ? pageBytes * static_cast<double>(pages)
                                       : pageBytes * static_cast<double>(passing) +
                                             static_cast<double>(pages * rows *
                                                                 (columns * bytesOf(elements->front()) +
                                                                  outputs * bytesOf(elements->back())));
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
    const auto blockFor = [&](std::optional<std::array<Element, 2>> elements) {
        return pagesPerBlock(source, reader, plan.choice.toeplitz, usableMemory(memoryLimit), bytesPerCell,
                             elements);
    };
    const auto elements = plan.choice.toeplitz ? std::nullopt : narrowElements(reader);
    const bool narrows = elements && !blockFor(elements);

    Input imported{{}, settings, arrangement.notes};
    imported.settings.arrays = plan.choice;
    Batch& batch = imported.batch = describePages(source, plan, reader);
    if (plan.weights)
        batch.weights = readWeights(source, *plan.weights, reader.chosen);
    if (narrows && readNarrow(reader, *elements, progress, batch))
        return imported;
    const auto block = blockFor({});
    batch.a.resize((batch.oneA ? 1 : block ? 0 : batch.shape.pages) * batch.aPerPage());
    if (batch.oneA) {
        copyPages(arrangement.a, {{0, 1}}, batch.a.data());
        applyGains(settings.gainsA, batch.shape.rows, batch.a);
    }
    if (block) {
        batch.pagesPerRead = *block;
        const Source opened{.files = source.files, .savedAt = source.savedAt};
        batch.readPages = [reader, opened](PageRange pages, std::span<Complex> a, std::span<Complex> b) {
            requireUnchanged(opened);
            reader.read(pages, a, b, {});
        };
        imported.notes.push_back(
            fmt::format("The pages do not all fit in memory, and are read {} at a time.", *block));
    } else {
        batch.b.resize(batch.shape.pages * batch.bPerPage());
        reader.read({0, batch.shape.pages}, batch.a, batch.b, progress);
    }
    return imported;
}

} // namespace pagefit
