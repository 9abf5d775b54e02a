#include "compute/structure/unmerged.h"

#include "compute/base/order_statistics.h"
#include "compute/fit/small_svd.h"
#include "compute/modal/mac.h"
#include "compute/pages/page_block.h"
#include "compute/pages/provenance.h"
#include "compute/solve/card_pages.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

namespace pagefit {
namespace {

/// Those with the most output, which are the peaks. The last page is never among them.
std::vector<std::size_t> strongestPages(const Batch& batch, std::span<const std::size_t> rows)
{
    constexpr std::size_t mostPages = 128;
    std::vector<std::pair<double, std::size_t>> powers;
    forEachBlock(batch, batch.shape.pages, "Comparing runs", {}, [&](const PageBlock& block) {
        for (std::size_t page = std::max<std::size_t>(block.first, 1);
             page < std::min(block.first + block.shape.pages, batch.shape.pages - 1); ++page) {
            double power = 0;
            for (std::size_t output = 0; output < batch.shape.outputs; ++output)
                for (const std::size_t row : rows)
                    power += std::norm(block.b(page - block.first, row, output));
            if (std::isfinite(power))
                powers.emplace_back(-power, page);
        }
    });
    std::ranges::sort(powers);
    std::vector<std::size_t> pages(std::min(mostPages, powers.size() / 4));
    for (std::size_t index = 0; index < pages.size(); ++index)
        pages[index] = powers[index].second;
    return pages;
}

/// The X of these rows alone, page after page.
std::vector<Complex> responseOfRows(const Pages& batch, std::span<const std::size_t> rows,
                                    std::span<const std::size_t> pages, std::size_t shift = 0)
{
    std::vector<Complex> x;
    for (const std::size_t page : pages) {
        std::vector<Complex> a;
        std::vector<Complex> b;
        for (std::size_t column = 0; column < batch.shape.columns; ++column)
            for (const std::size_t row : rows)
                a.push_back(batch.input(page + shift, row, column));
        for (std::size_t output = 0; output < batch.shape.outputs; ++output)
            for (const std::size_t row : rows)
                b.push_back(batch.measured(page + shift, row, output));
        std::ranges::copy(SmallSvd(std::move(a), batch.shape.columns).solve(b), std::back_inserter(x));
    }
    return x;
}

} // namespace

std::optional<Finding> findUnmergedPoints(const Batch& batch)
{
    // These bound the cost, which every stacked recording pays.
    constexpr std::size_t mostRuns = 12;
    constexpr std::size_t mostRows = 16;
    constexpr std::size_t mostInputs = 4;
    std::map<std::size_t, std::vector<std::size_t>> byRun;
    for (std::size_t row = 0; row < batch.rowOrigins.size(); ++row)
        byRun[batch.rowOrigins[row].run].push_back(row);
    const std::size_t inputs = batch.shape.columns;
    const bool hits = batch.provenance->rows == Subject::Hits;
    if (byRun.size() < 3 || inputs > mostInputs || batch.provenance->rows == Subject::Lines ||
        batch.references > 0)
        return {};
    std::vector<std::vector<std::size_t>> runs;
    std::vector<std::size_t> firstRows;
    for (const std::size_t index : spreadIndices(byRun.size(), mostRuns)) {
        std::vector<std::size_t> rows = std::next(byRun.begin(), static_cast<std::ptrdiff_t>(index))->second;
        // The periods of one run of a multisine repeat their inputs, and do not determine X.
        if (inputs > 1 && (rows.size() < 2 * inputs || batch.provenance->taper == Provenance::Taper::None))
            return {};
        if (rows.size() < 2 && !hits)
            return {};
        rows.resize(std::min(rows.size(), mostRows));
        firstRows.push_back(rows.front());
        runs.push_back(std::move(rows));
    }
    std::vector<std::size_t> pages = strongestPages(batch, firstRows);
    // Pages on a card are segments, whose neighbouring lines are not needed.
    const bool fetches = batch.onCard() && !pages.empty();
    const Pages fetched = fetches ? fetchChosenPages(*batch.view, pages) : Pages();
    const Pages& readable = fetches ? fetched : batch;
    if (fetches)
        std::iota(pages.begin(), pages.end(), 0);
    std::vector<std::vector<Complex>> responses;
    std::vector<double> repeats;
    for (const std::span<const std::size_t> rows : runs) {
        // One hit cannot be repeated, but its lines are like their neighbours unless they are noise.
        const std::size_t half = std::max<std::size_t>(rows.size() / 2, 1);
        responses.push_back(responseOfRows(readable, rows.first(half), pages));
        repeats.push_back(mac(responses.back(),
                              responseOfRows(readable, rows.last(half), pages, rows.size() == 1 ? 1 : 0)));
    }
    // A gain does not change the MAC, and where the structure has two states each run has a like one.
    std::vector<double> unlike;
    std::vector<double> likest;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        std::vector<double> others;
        for (std::size_t other = 0; other < runs.size(); ++other)
            if (other != run)
                others.push_back(mac(responses[run], responses[other]));
        std::ranges::sort(others, std::greater());
        likest.push_back(others[others.size() / 4]);
        unlike.push_back(repeats[run] - likest.back());
    }
    // Noise lowers both figures alike, and scatters their difference by about a tenth.
    if (!(medianOf(unlike) > 0.25))
        return {};
    return Finding{
        FindingKind::UnmergedPoints,
        Severity::Fault,
        "Each run has a response of its own.",
        fmt::format(
            "A run agrees with itself to a MAC of {:.2f}, but with the others only to {:.2f}, so their "
            "average is the response of nothing. If they were measured at other points, merge them.",
            medianOf(repeats), medianOf(likest)),
        {},
        hits ? Remedy{"Take them as points of a roving hammer", {{"roving", "inputs"}}}
             : Remedy{"Take them as points of roving sensors", {{"roving", "outputs"}}}};
}

} // namespace pagefit
