#include "compute/fit/find_outliers.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/findings/marked_cells.h"
#include "compute/findings/page_sample.h"
#include "compute/pages/provenance.h"
#include "compute/solve/kernel/arrays.h"

#include <cstring>
#include <mutex>

namespace pagefit {
namespace {

/// Fewer pages than this say too little about an experiment's usual score.
constexpr std::size_t leastPagesForMedians = 30;
/// A median over this many pages is good to 1%.
constexpr std::size_t mostPagesForMedians = 4096;

std::vector<std::size_t> excitedPagesWith(std::uint8_t verdict, const SearchResults& results, const Fit& fit)
{
    std::vector<std::size_t> pages;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (fit.excited[page] != 0 && results.verdict[page] == verdict)
            pages.push_back(page);
    return pages;
}

/// For each row, over the pages on which it was scored; NaN where there is none.
std::vector<double> rowMedians(const Buffer<float>& cells, const SearchResults& results, std::size_t rows,
                               const std::vector<std::size_t>& pages)
{
    const std::vector<std::size_t> sample = spreadIndices(pages.size(), mostPagesForMedians);
    std::vector<double> medians(rows);
    // The scores of so many rows share a line of the cache.
    constexpr std::size_t rowsAtOnce = 16;
    parallelFor(rows, rowsAtOnce, [&](std::size_t begin, std::size_t end) {
        for (std::size_t first = begin; first < end; first += rowsAtOnce) {
            std::vector<std::vector<float>> values(std::min(rowsAtOnce, end - first));
            for (std::vector<float>& ofRow : values)
                ofRow.reserve(sample.size());
            for (const std::size_t index : sample)
                for (std::size_t row = 0, cell = pages[index] * rows + first; row < values.size();
                     ++row, ++cell)
                    if (!std::isnan(results.score[cell]))
                        values[row].push_back(cells[cell]);
            for (std::size_t row = 0; row < values.size(); ++row)
                medians[first + row] = medianOf(std::move(values[row]));
        }
    });
    return medians;
}

/// The usual score of the experiments that were driven about as hard as order[place].
double scoreOfPeers(const std::vector<std::size_t>& order, std::size_t place,
                    const std::vector<double>& levels, const std::vector<double>& scores)
{
    const auto levelOf = [&](std::size_t row) { return levels[row]; };
    const double level = levels[order[place]];
    auto first = std::ranges::lower_bound(order, level / 1.5, {}, levelOf);
    auto end = std::ranges::upper_bound(order, level * 1.5, {}, levelOf);
    while (end - first < std::min<std::ptrdiff_t>(3, std::ssize(order))) {
        if (end == order.end() ||
            (first != order.begin() && level * level < levels[*(first - 1)] * levels[*end]))
            --first;
        else
            ++end;
    }
    // With very many rows, some hundreds of peers serve as well as all.
    const std::ptrdiff_t step = (end - first) / 512 + 1;
    std::vector<double> peers;
    for (std::ptrdiff_t peer = 0; peer < end - first; peer += step)
        peers.push_back(scores[first[peer]]);
    return medianOf(std::move(peers));
}

/// How much higher the usual score of some experiments must be for the noise to grow with the drive.
constexpr double leastGrowth = 1.5;

/// A usual score is a median of three or more, so it is never the highest or the lowest alone.
bool scoresMayGrow(std::vector<double> scores)
{
    std::erase_if(scores, [](double score) { return std::isnan(score); });
    std::ranges::sort(scores);
    return scores.size() < 3 || scores[scores.size() - 2] > leastGrowth * scores[1];
}

/// Factors that put every experiment's noise on one scale, or none where it does not grow with the drive.
std::vector<double> scaleForGrowingNoise(const std::vector<double>& levels, const std::vector<double>& scores)
{
    std::vector<std::size_t> order;
    for (std::size_t row = 0; row < scores.size(); ++row)
        if (!std::isnan(scores[row]))
            order.push_back(row);
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return levels[row]; });
    std::vector<double> usual(order.size());
    parallelFor(order.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place)
            usual[place] = scoreOfPeers(order, place, levels, scores);
    });
    const double weaker = medianOf(std::vector(usual.begin(), usual.begin() + std::ssize(usual) / 2));
    const double largest = usual.empty() ? 0 : std::ranges::max(usual);
    if (!(largest > 1 && largest > leastGrowth * weaker))
        return {};
    std::vector<double> scale(scores.size(), 1);
    for (std::size_t place = 0; place < order.size(); ++place)
        scale[order[place]] = 1 / std::max(usual[place], 1e-3);
    return scale;
}

/// Counts the marks on all pages, and each row's share of marks on the `judged` excited ones.
void countMarks(const SearchResults& results, std::size_t judged, Fit& fit)
{
    const std::size_t rows = fit.shape.rows;
    std::vector<std::size_t> total(rows);
    std::mutex mutex;
    parallelFor(fit.shape.pages, 1024, [&](std::size_t begin, std::size_t end) {
        std::vector<std::size_t> excited(rows);
        std::size_t all = 0;
        forEachMark(results.outlier, begin * rows, end * rows, [&](std::size_t cell) {
            excited[cell % rows] += fit.excited[cell / rows];
            ++all;
        });
        const std::scoped_lock lock(mutex);
        std::ranges::transform(total, excited, total.begin(), std::plus());
        fit.summary.counts.outliers += all;
    });
    for (std::size_t row = 0; row < rows && judged > 0; ++row)
        fit.summary.rows[row].outlierShare = static_cast<double>(total[row]) / static_cast<double>(judged);
}

std::vector<std::size_t> findSuspects(const std::vector<RowVerdict>& rows, std::size_t judged,
                                      bool ofRecording)
{
    std::vector<double> scores;
    std::vector<double> shares;
    for (const RowVerdict& row : rows)
        if (!std::isnan(row.medianScore)) {
            scores.push_back(row.medianScore);
            shares.push_back(row.outlierShare);
        }
    const double scoreLimit = judged >= leastPagesForMedians ? std::max(1.0, 2 * medianOf(scores)) : HUGE_VAL;
    // A test signal may have only a few lines. One or two marks among them are isolated outliers.
    const double ofTwoMarks = ofRecording ? std::min(shareOf(2, judged), 0.5) : 0;
    const double shareLimit = std::max({0.05, 3 * medianOf(shares), ofTwoMarks});
    // Where even the quieter rows differ much, as under friction, a loud one is only the end of their range.
    std::ranges::sort(scores);
    const double spread = judged >= leastPagesForMedians && !scores.empty() && scores[scores.size() / 4] > 0
                              ? medianOf(scores) / scores[scores.size() / 4]
                              : 1;
    const double usual = spread > 1.5 ? medianOf(scores) * std::min(spread * spread * spread, 6.0) : 0;
    std::vector<std::size_t> suspects;
    for (std::size_t row = 0; row < rows.size(); ++row)
        if ((rows[row].outlierShare > shareLimit || rows[row].medianScore > scoreLimit) &&
            (rows[row].outlierShare > 0.5 || !(rows[row].medianScore < usual)))
            suspects.push_back(row);
    const auto scoreOf = [&](std::size_t row) {
        return std::isnan(rows[row].medianScore) ? 0 : rows[row].medianScore;
    };
    std::ranges::stable_sort(suspects, std::greater(), scoreOf);
    return suspects;
}

/// Whether the marked rows are the strong ones, and in proportion fit as well as the rest.
bool marksAreSignal(const Batch& batch, const Fit& fit, const SearchResults& results,
                    std::vector<std::size_t> pages)
{
    const std::size_t rows = fit.shape.rows;
    std::erase_if(pages, [&](std::size_t page) {
        return std::memchr(&results.outlier[page * rows], 1, rows) == nullptr;
    });
    const PageSample sample(batch, fit, pages, 40'000);
    std::vector<double> strengths;
    std::vector<double> misfits;
    for (const SampledPage& page : sample.pages) {
        const double usual = page.residual.squaredNorm() / page.b.squaredNorm();
        for (Eigen::Index row = 0; row < page.a.rows(); ++row)
            if (const double misfit =
                    page.residual.row(row).squaredNorm() / page.b.row(row).squaredNorm() / usual;
                results.outlier[page.page * rows + row] != 0 && !std::isnan(misfit)) {
                strengths.push_back(page.leverage[row] * shareOf(rows, page.a.cols()));
                misfits.push_back(misfit);
            }
    }
    return strengths.size() >= 10 && medianOf(strengths) > 2 && medianOf(misfits) < 1.25 * 1.25 &&
           !sample.strongRowsAreSpikes();
}

/// Where the cut does not suit the test signal, what stands out is the signal or its leakage. Rounding
/// alone has no outliers.
std::optional<SearchOutcome::End> whyNotToSearch(const Batch& batch, const Fit& fit)
{
    for (const Finding& finding : batch.findings)
        if (finding.kind == FindingKind::Impact || finding.kind == FindingKind::Sweep ||
            finding.kind == FindingKind::Periodic)
            return finding.kind == FindingKind::Periodic ? SearchOutcome::End::Unsuited
                                                         : SearchOutcome::End::SignalInFewRows;
    if (methodOf(batch) != nullptr && batch.provenance->rows == Subject::Stretches &&
        std::ranges::count(batch.findings, FindingKind::BelowPrecision, &Finding::kind) > 0)
        return SearchOutcome::End::Unsuited;
    const bool alike = batch.provenance && batch.provenance->rows != Subject::Segments;
    if (!alike && fit.shape.pages >= leastPagesForMedians && !PageSample(batch, fit).pagesOnFewRows().empty())
        return SearchOutcome::End::SignalInFewRows;
    return std::nullopt;
}

void judgeNoPage(Fit& fit, SearchOutcome::End why)
{
    fit.score.assign(fit.shape.pages * fit.shape.rows, NAN);
    fit.outlier.assign(fit.score.size(), 0);
    fit.summary.search.end = why;
}

} // namespace

void findOutliers(const Batch& batch, const SearchAllPages& search, Fit& fit)
{
    const Shape searched = batch.shape;
    const std::size_t rows = fit.shape.rows;
    fit.summary.rows.assign(rows, {});
    SearchOutcome& outcome = fit.summary.search;
    outcome.rowsNeeded = searched.columns + 4;
    if (rows - fit.options.excludedRows.size() < outcome.rowsNeeded) {
        judgeNoPage(fit, SearchOutcome::End::TooFewRows);
        return;
    }

    if (const auto why = whyNotToSearch(batch, fit))
        return judgeNoPage(fit, *why);

    SearchRules rules = searchRules(searched);
    SearchResults results(searched);
    search(rules, results);
    const auto excited = static_cast<std::size_t>(std::ranges::count(fit.excited, 1));
    if (const auto pages = excitedPagesWith(pageHasFewSignalRows, results, fit);
        10 * pages.size() > excited) {
        judgeNoPage(fit, SearchOutcome::End::SignalInFewRows);
        outcome.page = pages.front();
        return;
    }

    std::vector<std::size_t> judged = excitedPagesWith(pageJudged, results, fit);
    std::vector<double> scores = rowMedians(results.score, results, rows, judged);
    if (judged.size() >= leastPagesForMedians && scoresMayGrow(scores))
        rules.rowScale = scaleForGrowingNoise(rowMedians(results.level, results, rows, judged), scores);
    if (!rules.rowScale.empty()) {
        outcome.scaledByDrive = true;
        search(rules, results);
        judged = excitedPagesWith(pageJudged, results, fit);
        scores = rowMedians(results.score, results, rows, judged);
    }
    if (marksAreSignal(batch, fit, results, judged))
        return judgeNoPage(fit, SearchOutcome::End::SignalInFewRows);
    outcome.end = SearchOutcome::End::Done;
    outcome.judgedPages = judged.size();

    for (std::size_t row = 0; row < rows; ++row)
        fit.summary.rows[row].medianScore = scores[row];
    countMarks(results, judged.size(), fit);
    fit.summary.suspectRows = findSuspects(fit.summary.rows, judged.size(), methodOf(batch) != nullptr);
    fit.score = std::move(results.score);
    fit.outlier = std::move(results.outlier);
    fit.summary.marked = markedCells(fit);
}

} // namespace pagefit
