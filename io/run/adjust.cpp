#include "io/run/adjust.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

template <class Values>
void keepRanges(Values& values, std::size_t pages, const std::vector<PageRange>& ranges)
{
    const std::size_t perPage = values.size() / pages;
    std::size_t kept = 0;
    for (const PageRange range : ranges)
        for (std::size_t i = range.first * perPage; i < range.end() * perPage; ++i)
            values[kept++] = values[i];
    values.resize(kept);
}

void overrideChannel(const Channel& typed, Channel& channel)
{
    if (!typed.name.empty())
        channel.name = typed.name;
    if (!typed.unit.empty())
        channel.unit = typed.unit;
}

} // namespace

std::vector<PageRange> chosenPages(const std::vector<NumberRange>& ranges, std::size_t pages)
{
    if (ranges.empty())
        return {{0, pages}};
    std::vector<NumberRange> sorted = ranges;
    std::sort(sorted.begin(), sorted.end(), [](NumberRange x, NumberRange y) { return x.first < y.first; });
    std::vector<PageRange> chosen;
    for (const NumberRange range : sorted) {
        if (range.first < 1 || range.first > range.last || range.last > pages)
            throw InputError(fmt::format("Pages {}-{} are asked for, but the pages are numbered 1-{}.",
                                         range.first, range.last, pages),
                             {{"Choose other pages", {{"pages"}}}});
        if (chosen.empty() || range.first - 1 > chosen.back().end())
            chosen.push_back({range.first - 1, 0});
        chosen.back().count = std::max(chosen.back().count, range.last - chosen.back().first);
    }
    return chosen;
}

void keepPages(Batch& batch, const std::vector<PageRange>& ranges)
{
    const std::size_t pages = batch.shape.pages;
    if (ranges.front().count == pages)
        return;
    for (Buffer<Complex>* values : {&batch.a, &batch.b, &batch.z})
        keepRanges(*values, pages, ranges);
    if (batch.weights.size() > batch.shape.rows)
        keepRanges(batch.weights, pages, ranges);
    keepRanges(batch.axis, pages, ranges);
    keepRanges(batch.pageNumbers, pages, ranges);
    batch.shape.pages = batch.pageNumbers.size();
    if (batch.readPages)
        batch.readPages =
            [read = std::move(batch.readPages), numbers = batch.pageNumbers, aPerPage = batch.aPerPage(),
             bPerPage = batch.bPerPage()](PageRange range, std::span<Complex> a, std::span<Complex> b) {
                for (std::size_t page = 0; page < range.count; ++page)
                    read({numbers[range.first + page] - 1, 1}, a.subspan(page * aPerPage, aPerPage),
                         b.subspan(page * bPerPage, bPerPage));
            };
}

void checkGains(const std::vector<double>& gains, std::size_t columns, char side)
{
    const Remedy remedy{"Give other gains", {{side == 'A' ? "gain-a" : "gain-b"}}};
    if (!gains.empty() && gains.size() != columns)
        throw InputError(fmt::format("There must be one gain for each column of {}: {}, not {}.", side,
                                     columns, gains.size()),
                         {remedy});
    for (const double gain : gains)
        if (!std::isfinite(gain) || gain == 0)
            throw InputError(fmt::format("A gain of {} is {}. Each must be finite and not 0.", side, gain),
                             {remedy});
}

void applyGains(const std::vector<double>& gains, std::size_t rows, std::span<Complex> pages)
{
    applyGains(gains, 2 * rows, std::span(reinterpret_cast<double*>(pages.data()), 2 * pages.size()));
}

void applyGains(const std::vector<double>& gains, std::size_t rows, std::span<double> pages)
{
    if (gains.empty())
        return;
    parallelFor(pages.size() / rows, 1 + 65536 / rows, [&](std::size_t begin, std::size_t end) {
        for (std::size_t column = begin; column < end; ++column) {
            const double gain = gains[column % gains.size()];
            for (double& value : pages.subspan(column * rows, rows))
                value *= gain;
        }
    });
}

void adjustBatch(const ImportSettings& settings, Batch& batch)
{
    checkGains(settings.gainsA, batch.shape.columns, 'A');
    checkGains(settings.gainsB, batch.shape.outputs, 'B');
    keepPages(batch, chosenPages(settings.pages, batch.shape.pages));
    applyGains(settings.gainsA, batch.shape.rows, batch.a);
    applyGains(settings.gainsB, batch.shape.rows, batch.b);
}

void applyTypedNames(const ImportSettings& settings, Batch& batch)
{
    for (std::size_t i = 0; i < std::min(settings.inputs.size(), batch.inputs.size()); ++i)
        overrideChannel(settings.inputs[i], batch.inputs[i]);
    for (std::size_t i = 0; i < std::min(settings.outputs.size(), batch.outputs.size()); ++i)
        overrideChannel(settings.outputs[i], batch.outputs[i]);
    overrideChannel(settings.axis, batch.axisChannel);
}

} // namespace pagefit
