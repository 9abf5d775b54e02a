#include "compute/verify/accuracy/audit.h"

#include "compute/base/parallel.h"
#include "compute/fit/fitter.h"
#include "compute/pages/exclusion.h"
#include "compute/solve/check/careful.h"
#include "compute/verify/accuracy/distance.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

namespace pagefit {
namespace {

/// A mistake explains an X only if it predicts it to a tiny part of the damage that it does. A mistake that
/// changes nothing, as on real data, therefore never does.
bool predicts(std::span<const Complex> prediction, const Audit& audit, std::size_t page)
{
    const double damage = std::min(relativeDistance(prediction, answerOf(audit.ours, page)), 1.0);
    return relativeDistance(answerOf(audit.theirs, page), prediction) < 1e-3 * damage;
}

bool isConjugated(const Audit& audit, std::size_t page)
{
    const std::span ours = answerOf(audit.ours, page);
    std::vector<Complex> conjugate(ours.size());
    std::transform(ours.begin(), ours.end(), conjugate.begin(), [](Complex z) { return std::conj(z); });
    return predicts(conjugate, audit, page);
}

/// Solves AᵀA X = AᵀB, with no conjugate, for the first page of a block.
Fit fitWithPlainTranspose(const PageBlock& block)
{
    const Pages page = denseCopy(block);
    const auto [m, n, k, pages] = page.shape;
    Pages normal = makePages({n, n, k, 1});
    for (std::size_t j = 0; j < n + k; ++j) {
        const Complex* right = j < n ? &page.a[j * m] : &page.b[(j - n) * m];
        Complex* products = j < n ? &normal.a[j * n] : &normal.b[(j - n) * n];
        for (std::size_t i = 0; i < n; ++i) {
            products[i] = 0;
            for (std::size_t row = 0; row < m; ++row)
                products[i] += page.a[i * m + row] * right[row];
        }
    }
    Fit fit = makeFit(normal.shape);
    fitCarefully(wholeBlock(normal), 0, fit);
    return fit;
}

/// Every entry is a float, and the page would pass the check in single precision.
bool isSinglePrecision(const Audit& audit, std::size_t page)
{
    const auto isFloat = [](double value) {
        return std::abs(value) <= std::numeric_limits<float>::max() && static_cast<float>(value) == value;
    };
    const Fit& theirs = audit.theirs;
    const std::span x = answerOf(theirs, page);
    return theirs.backwardError[page] <=
               backwardErrorLimit(theirs.rowsUsed(page), theirs.shape.columns, Precision::Single) &&
           std::all_of(x.begin(), x.end(), [&](Complex z) { return isFloat(z.real()) && isFloat(z.imag()); });
}

std::optional<Mistake> mistakeOn(const PageBlock& onePage, const Audit& audit)
{
    const std::size_t page = onePage.first;
    if (isConjugated(audit, page))
        return Mistake::Conjugated;
    // On a square page the plain transpose gives the right answer.
    if (onePage.shape.rows > onePage.shape.columns && predicts(fitWithPlainTranspose(onePage).x, audit, page))
        return Mistake::PlainTranspose;
    if (isSinglePrecision(audit, page))
        return Mistake::SinglePrecision;
    return {};
}

void findCause(const Batch& batch, Audit& audit, const Progress& progress)
{
    const std::vector<std::uint8_t> excluded = exclusionFlags(batch, audit.theirs.options.excludedRows);
    std::array<std::atomic<std::size_t>, 3> explained{};
    forEachBlock(batch, 4096, "Looking for the cause", progress, [&](PageBlock block) {
        block.excluded = excluded.empty() ? nullptr : excluded.data();
        parallelFor(block.shape.pages, 16, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page)
                if (audit.theirs.status[block.first + page] == PageStatus::Failed)
                    if (const auto mistake = mistakeOn(block.slice({page, 1}), audit))
                        ++explained[static_cast<std::size_t>(*mistake)];
        });
    });
    for (std::size_t mistake = 0; mistake < explained.size(); ++mistake) {
        if (10 * explained[mistake] >= 9 * audit.wrongPages.size()) {
            audit.cause = static_cast<Mistake>(mistake);
            audit.explainedPages = explained[mistake];
        }
    }
}

} // namespace

std::string_view mistakeName(Mistake mistake)
{
    constexpr std::array names{"conjugated", "plain-transpose", "single-precision"};
    return names[static_cast<std::size_t>(mistake)];
}

double worstRelres(const Fit& fit, std::size_t page)
{
    double worst = 0;
    for (const double relres : std::span(fit.relres).subspan(page * fit.shape.outputs, fit.shape.outputs))
        worst = std::isnan(relres) ? relres : std::max(worst, relres);
    return worst;
}

Audit auditAnswer(const Batch& batch, std::span<const Complex> x, FitOptions options,
                  const Progress& progress)
{
    options.outliers = OutlierMode::Off;
    Audit audit{judgeAnswer(batch, x, options, progress)};
    // The fitter ends with this statement, so it may borrow the batch.
    audit.ours = Fitter({std::shared_ptr<const Batch>(), &batch}, "cpu").fit(options, progress);

    for (std::size_t page = 0; page < batch.shape.pages; ++page) {
        audit.distance.push_back(relativeDistance(answerOf(audit.theirs, page), answerOf(audit.ours, page)));
        if (audit.theirs.status[page] == PageStatus::Failed)
            audit.wrongPages.push_back(page);
    }
    const auto badness = [&](std::size_t page) {
        return std::isnan(audit.distance[page]) ? std::numeric_limits<double>::infinity()
                                                : audit.distance[page];
    };
    std::ranges::stable_sort(audit.wrongPages, std::greater(), badness);
    if (!audit.wrongPages.empty())
        findCause(batch, audit, progress);
    return audit;
}

} // namespace pagefit
