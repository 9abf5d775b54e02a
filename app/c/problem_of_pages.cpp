#include "app/c/problem.h"
#include "compute/pages/page_block.h"
#include "io/run/adjust.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {
namespace {

Sizes followedBy(Sizes grid, std::initializer_list<std::int64_t> more)
{
    grid.insert(grid.end(), more);
    return grid;
}

std::vector<double> weightsOf(const View& weights, const GivenPages& given, void* stream)
{
    const auto rows = static_cast<std::int64_t>(given.pages.shape.rows);
    if (weights.shape.empty() || weights.shape.back() != rows)
        throw InputError(fmt::format("The shape of weights is {}. Its last axis must be the {} rows.",
                                     sizesText(weights.shape), rows));
    const bool shared = elementsIn(weights.shape) == given.pages.shape.rows;
    const Buffer<double> values =
        (shared ? weights : weights.broadcastTo(followedBy(given.delivery.grid, {rows}))).realValues(stream);
    for (const double weight : values)
        if (!(weight >= 0) || !std::isfinite(weight))
            throw InputError(fmt::format("A weight is {}. Each must be finite and not negative.", weight));
    return {values.begin(), values.end()};
}

/// For the options that change the pages, or read them in another way.
Pages ownedCopy(const Pages& borrowed, bool toeplitz)
{
    Shape shape = borrowed.shape;
    if (toeplitz && shape.columns != 1)
        throw InputError(
            fmt::format("Each Toeplitz page of A is one column. These have {} columns.", shape.columns));
    shape.columns = toeplitz ? shape.rows : shape.columns;
    Pages owned;
    withBlock(borrowed, {0, shape.pages}, [&](const PageBlock& block) { owned = denseCopy(block); });
    owned.shape = shape;
    owned.toeplitz = toeplitz;
    owned.storedRoundoff = borrowed.storedRoundoff;
    return owned;
}

} // namespace

GivenPages::GivenPages(const View& a, const View& b, void* stream)
{
    const auto refuse = [&](std::string_view rule) {
        throw InputError(
            fmt::format("A is {} and B is {}. {}", sizesText(a.shape), sizesText(b.shape), rule));
    };
    if (a.shape.size() < 2 || b.shape.size() < 2)
        refuse("They must be (..., m, n) and (..., m, k).");
    const std::int64_t m = a.shape.end()[-2];
    const std::int64_t n = a.shape.back();
    const std::int64_t k = b.shape.back();
    if (b.shape.end()[-2] != m)
        refuse("They must have the same rows: (..., m, n) and (..., m, k).");
    if (m == 0 || n == 0 || k == 0)
        refuse("A page needs a row, and a column in each.");
    if (a.card.has_value() != b.card.has_value())
        throw InputError("One of A and B is on a GPU, and the other is not. Move one of them.");

    Sizes grid(std::max(a.shape.size(), b.shape.size()) - 2, 1);
    for (const View* side : {&a, &b})
        for (std::size_t back = 1; back + 2 <= side->shape.size(); ++back) {
            const std::int64_t size = side->shape[side->shape.size() - 2 - back];
            std::int64_t& both = grid[grid.size() - back];
            if (size != 1 && both != 1 && size != both)
                refuse("Their pages do not broadcast against each other.");
            both = size == 1 ? both : size;
        }
    const auto count = [](std::int64_t size) { return static_cast<std::size_t>(size); };
    pages.shape = {count(m), count(n), count(k), elementsIn(grid)};
    pages.a = a.broadcastTo(followedBy(grid, {m, n})).asPages();
    pages.b = b.broadcastTo(followedBy(grid, {m, k})).asPages();
    pages.onCard = a.card.has_value();
    pages.stream = stream;
    delivery = {std::move(grid), !a.isComplex() && !b.isComplex(), a.card, stream};
}

std::vector<double> axisValues(const View& axis, const Sizes& grid, void* stream)
{
    const bool vector = std::ranges::count_if(axis.shape, [](std::int64_t size) { return size != 1; }) <= 1;
    const bool flat = vector && elementsIn(axis.shape) == elementsIn(grid);
    if (!flat && elementsIn(axis.shape) == 1)
        throw InputError(fmt::format("The axis has one value, for {} pages.", elementsIn(grid)));
    const Buffer<double> values = (flat ? axis : axis.broadcastTo(grid)).realValues(stream);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        throw InputError("The axis holds NaN or Inf.");
    return {values.begin(), values.end()};
}

Problem problemOfPages(const GivenPages& given, const Call& call)
{
    if (call.reference)
        throw InputError("A reference is for a recording, and these are pages.");
    Problem problem{.analysis = call.applyTo({}), .delivery = given.delivery};
    const ImportSettings& settings = problem.analysis.import;
    if (settings.arrays.oneA && evenPageStep(given.pages.a) != 0)
        throw InputError("As one A for all pages, A must be one page.");
    Pages pages = given.pages.onCard ? borrowCardPages(given.pages) : borrowPages(given.pages);
    if (settings.arrays.toeplitz || !settings.gainsA.empty() || !settings.gainsB.empty() ||
        !settings.pages.empty())
        pages = ownedCopy(pages, settings.arrays.toeplitz);
    Batch batch = labelled(std::move(pages));
    if (call.weights && batch.toeplitz)
        throw InputError("Toeplitz pages take no weights.");
    if (call.weights)
        batch.weights = weightsOf(*call.weights, given, call.stream);
    if (call.axis) {
        batch.axis = axisValues(*call.axis, given.delivery.grid, call.stream);
        batch.axisChannel.name = "axis";
        batch.hasAxis = true;
    } else if (call.dialect.firstIndex == 0) {
        for (double& number : batch.axis)
            --number;
    }
    adjustBatch(settings, batch);
    if (batch.shape.pages != given.pages.shape.pages)
        problem.delivery.grid = {static_cast<std::int64_t>(batch.shape.pages)};
    problem.input = std::make_shared<const Input>(Input{std::move(batch), settings});
    return problem;
}

} // namespace pagefit
