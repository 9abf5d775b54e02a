#include "compute/choose/automatic.h"

#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/estimate/estimate.h"
#include "compute/estimate/local/local_fit.h"
#include "compute/fit/estimator.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

/// A core does about 10^9 products of localWork() a second. Up to this, local models check any segments.
constexpr double workOfCheck = 1e9;
/// Up to this, they replace segments that show a need. Beyond it the finding stays, and offers them.
constexpr double workOfAnswer = 4e10;

Fit trialFit(const Estimate& made, const Study& study, const Context& context)
{
    using enum FindingKind;
    const auto makeSolver = [&](const Pages& pages) {
        return ownSolver(pages.onCard() ? Device::Gpu : Device::Cpu, pages, context)
            ->make(pages, context.card);
    };
    Fit fit = estimatorFor(made.batch)->fit(makeSolver, {}, study.progress);
    summarise(made.batch, fit, std::array{NonFinite, Delay, Leakage});
    return fit;
}

/// How many standard errors, squared, chance exceeds anywhere in a fit once in a hundred times. The
/// difference of two estimates has twice the variance.
double chanceLimit(const Fit& fit, std::size_t page, std::size_t output)
{
    const double freedom = fit.freedom[page * fit.shape.outputs + output];
    return freedom * std::expm1(2 * std::log(100 * static_cast<double>(fit.x.size())) / freedom);
}

/// What the segments themselves show to be wrong with cutting the recording.
std::string faultOfCut(const Fit& segments)
{
    using enum FindingKind;
    constexpr std::pair<FindingKind, const char*> reasons[] = {
        {Impact, "The hits ring into each other, which local models allow for."},
        {Sweep, "The test signal is a sweep, which only the whole run holds."},
        {Periodic, "The runs repeat each other, but each may start and end with a transient."},
        {NonFiniteRow, "Samples are missing, and local models go round them."},
        {Delay, "The response is delayed by a good part of a segment."},
        {Leakage, "The peaks are too narrow for segments."}};
    for (const auto& [kind, reason] : reasons)
        if (segments.summary.finding(kind) != nullptr)
            return reason;
    return {};
}

/// Whether X still moves between the first lines, as it does where a corner lies below them.
bool movesAtFirstLine(const Fit& segments)
{
    for (std::size_t entry = 0;
         entry < segments.entry(1, 0, 0) && segments.shape.pages > 2 && segments.excited[1] != 0; ++entry) {
        const std::size_t first = segments.entry(1, 0, 0) + entry;
        const std::size_t second = segments.entry(2, 0, 0) + entry;
        const double change = std::abs(segments.x[first] - segments.x[second]);
        // At the corner of a lag, X changes by 45% from one line to twice its frequency, and by this much at
        // a quarter of the corner.
        constexpr double leastChange = 0.25;
        if (change > leastChange * std::abs(segments.x[first]) &&
            change > beyondChance * std::hypot(segments.standardError[first], segments.standardError[second]))
            return true;
    }
    return false;
}

/// The page on which a straight line between the coarse fit's lines misses the fine one most, if it does so
/// beyond the fine one's bands and by enough to matter.
std::optional<std::size_t> worstMiss(const Fit& coarse, double spacing, const Fit& fine,
                                     std::span<const double> axis)
{
    std::optional<std::size_t> worst;
    double most = 1;
    for (std::size_t page = 0; page < fine.shape.pages; ++page) {
        if (fine.excited[page] == 0 || fine.status[page] != PageStatus::Ok)
            continue;
        const std::size_t line =
            std::min(static_cast<std::size_t>(axis[page] / spacing), coarse.shape.pages - 2);
        const double way = axis[page] / spacing - static_cast<double>(line);
        for (std::size_t entry = 0; entry < fine.entry(1, 0, 0); ++entry) {
            const Complex x = fine.x[fine.entry(page, 0, 0) + entry];
            const double miss = std::norm((1 - way) * coarse.x[coarse.entry(line, 0, 0) + entry] +
                                          way * coarse.x[coarse.entry(line + 1, 0, 0) + entry] - x);
            const double errors = miss / std::pow(fine.standardError[fine.entry(page, 0, 0) + entry], 2);
            if (errors > most && miss > negligibleEffect * negligibleEffect * std::norm(x) &&
                errors > most * chanceLimit(fine, page, entry / fine.shape.columns)) {
                most = errors / chanceLimit(fine, page, entry / fine.shape.columns);
                worst = page;
            }
        }
    }
    return worst;
}

/// Nothing where local models cannot or may not serve.
std::optional<std::pair<Estimate, Fit>> tryLocal(Study& study, const Context& context,
                                                 const std::string& reason)
{
    if (localWork(study.recording) > workOfAnswer || study.settings.needsRows)
        return std::nullopt;
    try {
        Estimate local = estimate(study, localMethod, reason);
        Fit fit = trialFit(local, study, context);
        if (fit.summary.relres.pages > 0)
            return std::pair(std::move(local), std::move(fit));
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): they take more memory, and longer pieces
    }
    return std::nullopt;
}

/// How many times as wide the bands of an estimate are as those of local models, on its usual line.
double bandsOverLocal(const Estimate& made, const Fit& fit, const std::pair<Estimate, Fit>& local)
{
    const std::vector<double>& axis = local.first.batch.axis;
    const Fit& fine = local.second;
    std::vector<double> ratios;
    for (std::size_t line = 0; line < fit.shape.pages; ++line) {
        const auto page = static_cast<std::size_t>(
            std::ranges::lower_bound(axis, made.batch.axis[line] - axis[0] / 2) - axis.begin());
        for (std::size_t entry = 0;
             entry < fit.entry(1, 0, 0) && fit.excited[line] != 0 && page < axis.size(); ++entry) {
            const double error =
                fine.excited[page] != 0 ? fine.standardError[fine.entry(page, 0, 0) + entry] : NAN;
            ratios.push_back(
                std::isnan(error)
                    ? 0
                    : std::fmin(fit.standardError[fit.entry(line, 0, 0) + entry] / error, HUGE_VAL));
        }
    }
    return medianOf(std::move(ratios));
}

/// Local models allow for a transient that outlasts the periods, if enough lines are driven to tell it.
Estimate withoutTransient(Estimate periods, Study& study, const Context& context)
{
    // Half of the periods give bands 1.4 times as wide as all, so a transient shows in more than that.
    constexpr double leastGain = 2;
    auto tried = tryLocal(study, context,
                          "The periods end before the response has settled, which local models allow for.");
    return tried && bandsOverLocal(periods, trialFit(periods, study, context), *tried) > leastGain
               ? std::move(tried->first)
               : std::move(periods);
}

/// A step test must start and end at rest. Local models need not, if the drive changes more often than their
/// transient has unknowns. Where both are right, those unknowns make their bands the wider ones.
Estimate stepsOrLocal(Estimate steps, Study& study, const Context& context)
{
    constexpr std::size_t unknownsOfTransient = 3;
    if (study.levelChanges().value_or(0) <= unknownsOfTransient * study.recording.runs)
        return steps;
    auto tried =
        tryLocal(study, context,
                 "The response is not at rest before and after the steps, which local models allow for.");
    if (!tried || tried->second.excited.front() == 0)
        return steps;
    const Fit fit = trialFit(steps, study, context);
    return fit.summary.finding(FindingKind::Unsettled) != nullptr || bandsOverLocal(steps, fit, *tried) > 1
               ? std::move(tried->first)
               : std::move(steps);
}

void giveReason(Estimate& made, const std::string& reason)
{
    made.settings.reason = made.provenance.reason = reason;
    made.batch.provenance = std::make_shared<Provenance>(made.provenance);
}

} // namespace

Estimate estimateAutomatically(Study& study, const Context& context)
{
    study.progress.report("Recognising the test signal", 0);
    const Method& method =
        **std::ranges::find_if(methodTable(), [&](const Method* one) { return !one->suits(study).empty(); });
    if (&method != &localMethod) {
        Estimate made = estimate(study, method, method.suits(study));
        if (&method == &stepsMethod)
            return stepsOrLocal(std::move(made), study, context);
        return made.mayHoldTransient ? withoutTransient(std::move(made), study, context) : std::move(made);
    }

    Estimate segments = estimate(study, segmentsMethod, segmentsMethod.suits(study));
    const double work = localWork(study.recording);
    if (work > workOfAnswer || study.settings.needsRows)
        return segments;
    const Fit coarse = trialFit(segments, study, context);
    std::string reason = faultOfCut(coarse);
    if (reason.empty() && work > workOfCheck && !movesAtFirstLine(coarse))
        return segments;

    auto tried = tryLocal(study, context, "Segments leave doubts.");
    if (!tried)
        return segments;
    auto& [local, fine] = *tried;
    if (const auto page = worstMiss(coarse, segments.batch.axis[1], fine, local.batch.axis);
        page && reason.empty())
        reason = fmt::format("Segments miss what the whole run shows near {}.",
                             valueOnAxis(local.batch, local.batch.axis[*page]));
    if (reason.empty()) {
        giveReason(segments, "The test signal is like noise, and finer lines show nothing more.");
        return segments;
    }
    giveReason(local, reason);
    return std::move(local);
}

} // namespace pagefit
