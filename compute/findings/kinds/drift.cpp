#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/findings/examination.h"
#include "compute/findings/page_sample.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

/// The change of one entry of X from the first row to the last.
struct EntryTrend {
    std::size_t page = 0;
    std::size_t entry = 0;
    Complex change;
    double weight = 0; ///< 1 / its variance
    bool significant = false;
};

std::vector<EntryTrend> trendsOf(const SampledPage& page, const Fit& fit)
{
    std::vector<EntryTrend> trends;
    const Eigen::Index rows = page.a.rows();
    // X and its trend take up two rows, so a line that no more carry shows none, as those of a step.
    constexpr double leastRows = 3;
    if (page.leverage.sum() < leastRows * page.leverage.squaredNorm())
        return trends;
    trends.reserve(fit.entry(1, 0, 0));
    const Eigen::MatrixXd residualPower = page.residual.cwiseAbs2();
    Eigen::VectorXcd later(rows);
    Eigen::VectorXd laterPower(rows);
    for (Eigen::Index input = 0; input < page.a.cols(); ++input) {
        for (Eigen::Index row = 0; row < rows; ++row)
            later[row] =
                page.a(row, input) * (static_cast<double>(row) / static_cast<double>(rows - 1) - 0.5);
        // In a closed loop the input holds the disturbance, which the basis does not.
        if (!fit.onReferences.empty())
            later = Eigen::VectorXd::LinSpaced(rows, -0.5, 0.5).asDiagonal() *
                    page.basis.lazyProduct(page.basis.adjoint().lazyProduct(page.a.col(input)).eval()).eval();
        for (Eigen::Index index = 0; index < page.basis.cols(); ++index)
            later -= page.basis.col(index).dot(later) * page.basis.col(index);
        laterPower = later.cwiseAbs2();
        const double energy = laterPower.sum();
        for (Eigen::Index output = 0; output < page.b.cols(); ++output) {
            const Complex shared = later.dot(page.residual.col(output));
            const double scatter = laterPower.dot(residualPower.col(output));
            // At 1%. The square of a real value has longer tails.
            const double limit = shared.imag() == 0 ? 6.6 : 4.6;
            if (page.precision[output] > 0 && scatter > 0)
                trends.push_back({page.page, fit.entry(0, input, output), shared / energy,
                                  energy * page.precision[output], std::norm(shared) > limit * scatter});
        }
    }
    return trends;
}

std::vector<EntryTrend> trendsOf(const PageSample& sample, const Fit& fit)
{
    const std::vector<std::size_t> places =
        spreadIndices(sample.pages.size(), std::max<std::size_t>(20'000 / fit.shape.rows, 16));
    std::vector<std::vector<EntryTrend>> ofPage(places.size());
    parallelFor(places.size(), 4096 / (fit.shape.rows * fit.entry(1, 0, 0)),
                [&](std::size_t begin, std::size_t end) {
                    for (std::size_t index = begin; index < end; ++index)
                        ofPage[index] = trendsOf(sample.pages[places[index]], fit);
                });
    std::vector<EntryTrend> trends;
    for (const std::vector<EntryTrend>& some : ofPage)
        trends.insert(trends.end(), some.begin(), some.end());
    return trends;
}

/// The real factor by which `pattern` explains the changes, and the share of them that it does.
std::pair<double, double> explainTrends(std::span<const EntryTrend> trends, const auto& pattern)
{
    double shared = 0;
    double own = 0;
    double all = 0;
    for (const EntryTrend& trend : trends) {
        const Complex value = pattern(trend);
        shared += trend.weight * (std::conj(value) * trend.change).real();
        own += trend.weight * std::norm(value);
        all += trend.weight * std::norm(trend.change);
    }
    return {shared / own, shared * shared / (own * all)};
}

std::string describeDrift(const Examination& exam, std::span<const EntryTrend> trends, double size)
{
    const Batch& batch = exam.batch;
    const auto x = [&](const EntryTrend& trend, std::size_t page) {
        return exam.fit.x[exam.fit.entry(page, 0, 0) + trend.entry];
    };
    const auto [gain, byGain] =
        explainTrends(trends, [&](const EntryTrend& trend) { return x(trend, trend.page); });
    const auto [delay, byDelay] = explainTrends(trends, [&](const EntryTrend& trend) {
        return x(trend, trend.page) * Complex(0, -2 * std::numbers::pi * batch.axis[trend.page]);
    });
    const auto [shift, byShift] = explainTrends(trends, [&](const EntryTrend& trend) {
        const std::size_t below = trend.page - std::min<std::size_t>(trend.page, 1);
        const std::size_t above = std::min(trend.page + 1, batch.shape.pages - 1);
        const Complex slope = (x(trend, above) - x(trend, below)) / (batch.axis[above] - batch.axis[below]);
        return std::isfinite(std::norm(slope)) ? -batch.axis[trend.page] * slope : 0;
    });
    // A cause is named if it explains most of the change. The slope of a noisy X explains less than it
    // should.
    constexpr double most = 0.5;
    constexpr double mostBySlope = 0.3;
    if (byGain > most)
        return fmt::format("the gain {} by {}", gain > 0 ? "rises" : "falls", asPercent(std::abs(gain)));
    if (byDelay > most && batch.axisChannel.unit == "Hz")
        return fmt::format("the outputs {} by {:.3g} ms, as when two recorders have their own clocks",
                           delay > 0 ? "fall behind" : "run ahead", 1000 * std::abs(delay));
    if (byShift > mostBySlope && batch.hasAxis)
        return fmt::format("the resonances {} by {}, as when a rig warms up or cools",
                           shift > 0 ? "rise" : "fall", asPercent(std::abs(shift)));
    return fmt::format("X changes by about {} on the lines that show it", asPercent(size));
}

} // namespace

/// X changes with the number of the row.
void findDrift(Examination& exam)
{
    const Fit& fit = exam.fit;
    // Among few rows, any that differ look like a trend, and findGroups() judges them. Periods may begin with
    // a transient.
    if (fit.shape.rows - fit.options.excludedRows.size() < fewRows || !exam.repeats().empty() ||
        exam.sample().pages.size() < leastPooledPages || exam.rowsAre(Subject::Blocks))
        return;
    const std::vector<EntryTrend> trends = trendsOf(exam.sample(), fit);
    if (trends.size() < leastPooledPages)
        return;
    Evidence evidence;
    std::vector<double> sizes;
    for (const EntryTrend& trend : trends) {
        if (!trend.significant)
            continue;
        sizes.push_back(std::abs(trend.change) /
                        std::max(std::abs(fit.x[fit.entry(trend.page, 0, 0) + trend.entry]), 1e-300));
        if (evidence.pages.empty() || evidence.pages.back() != trend.page)
            evidence.pages.push_back(trend.page);
    }
    const double size = medianOf(sizes);
    // That is four of the fewest trends, which chance makes significant once in 10,000 times.
    constexpr double leastShare = 0.15;
    if (!(shareOf(sizes.size(), trends.size()) > leastShare && size > negligibleEffect / 2))
        return;
    // This says more than that the gain varies.
    std::erase_if(exam.findings, [&](const Finding& finding) {
        return finding.kind == FindingKind::Drift && finding.effect < size;
    });
    exam.add(
        {FindingKind::Drift, Severity::Caution, "The system changed during the measurement.",
         fmt::format("From the first experiment to the last, {}. X is the mean over that time, with blurred "
                     "peaks. Measure again once the cause is gone, or use a shorter stretch.",
                     describeDrift(exam, trends, size)),
         std::move(evidence)},
        size / 2);
}

} // namespace pagefit
