#include "compute/modal/model_findings.h"

#include "compute/base/wording.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit::modal {
namespace {

struct ModelCase {
    const Response& response;
    const ModelOptions& options;
    const Measured& data;
    const Identified& found;
    const Model& model;
    std::vector<Finding> findings = {};

    [[nodiscard]] std::vector<const Mode*> modesWhere(const auto& holds) const
    {
        std::vector<const Mode*> modes;
        for (const Mode& mode : model.modes)
            if (holds(mode))
                modes.push_back(&mode);
        return modes;
    }
    [[nodiscard]] Evidence linesAt(std::span<const Mode* const> modes) const
    {
        Evidence evidence;
        for (const Mode* mode : modes)
            evidence.pages.push_back(data.lines[data.curves.lineNear(mode->frequency / model.band.high)]);
        return evidence;
    }
    [[nodiscard]] Remedy otherConvention() const
    {
        return options.conjugate ? Remedy{"Fit the response as it is", {{"no-conjugate"}}}
                                 : Remedy{"Fit its conjugate", {{"conjugate"}}};
    }
};

std::string frequenciesOf(std::span<const Mode* const> modes)
{
    return firstFew(modes.size(),
                    [&](std::size_t index) { return fmt::format("{:.4g} Hz", modes[index]->frequency); });
}

/// Below 3 lines of half width, the bias of the damping passes 2%.
void findWidenedPeaks(ModelCase& exam)
{
    const std::vector<const Mode*> narrow = exam.modesWhere([&](const Mode& mode) {
        return mode.isPhysical() && !mode.isReal() &&
               std::abs(mode.damping) * mode.frequency < 3 * exam.response.shaping.taperedSpacing;
    });
    if (narrow.empty())
        return;
    Remedy local{"Use the local method", {{"method", "local"}}};
    local.edits.insert(local.edits.end(), exam.response.freeCut.begin(), exam.response.freeCut.end());
    exam.findings.push_back(
        {FindingKind::WidenedPeaks, Severity::Caution, "The segments have widened peaks.",
         fmt::format("At {}, a peak is less than 6 lines wide. The window of the segments widens such a "
                     "peak, so its damping is too high, and it may pass for two modes. Solve the recording "
                     "by the local method, or with longer segments.",
                     frequenciesOf(narrow)),
         exam.linesAt(narrow), exam.response.fromRecording ? std::optional(local) : std::nullopt});
}

void findOneLinePoles(ModelCase& exam)
{
    const auto isLone = [](const Mode& mode) { return mode.role == Mode::Role::OneLine; };
    const std::vector<const Mode*> lone = exam.modesWhere(isLone);
    if (lone.empty())
        return;
    std::string others;
    for (const Mode& mode : exam.model.modes)
        if (!isLone(mode))
            others += fmt::format("{}{:.6g}:{:.4g}", others.empty() ? "" : ",", mode.frequency, mode.damping);
    exam.findings.push_back(
        {FindingKind::OneLinePoles, Severity::Caution, "Some poles rest on a single line.",
         fmt::format("Nothing of the poles at {} shows a few lines away. They are more likely hum or a "
                     "speed of rotation than modes.",
                     frequenciesOf(lone)),
         exam.linesAt(lone), Remedy{"Delete them", {{"poles", others.empty() ? "none" : others}}}});
}

/// For each block of lines, the worst entry's squared misfit over what it may be: its noise, or this share of
/// the response.
Eigen::ArrayXd misfitOverLimit(const ModelCase& exam, double leastShare)
{
    // Without standard errors: noise that neighbours share is smoother than it is small, so the misfit must
    // be ten times the roughness in power.
    constexpr double roughnessMargin = 10;
    const Curves& curves = exam.data.curves;
    const TermFit& fit = exam.found.fit;
    // The standard errors are estimates themselves, so they get a margin beside what chance allows.
    const double window = static_cast<double>(curves.lines()) / static_cast<double>(curves.blocks());
    const double shared = std::min(std::max(exam.found.errors.correlatedLines, curves.sharedLines), window);
    const double tail = std::log(100 * static_cast<double>(fit.level.size())) * shared / window;
    const double limit =
        std::max(2 * (1 + std::sqrt(2 * tail) + tail), exam.data.hasNoise ? 0 : roughnessMargin);
    Eigen::ArrayXXd limits = Eigen::ArrayXXd::Constant(fit.level.rows(), fit.level.cols(), limit);
    for (Index entry = 0; entry < limits.cols() && leastShare > 0; ++entry)
        for (Index block = 0; block < limits.rows(); ++block) {
            const auto lines = Eigen::seq(curves.blockStart(block), curves.blockStart(block + 1) - 1);
            const double power =
                (curves.x(lines, entry).array().abs2() * curves.weight(lines, entry).array().square()).mean();
            limits(block, entry) = std::max(limit, leastShare * leastShare * power);
        }
    return (fit.level.array() / limits).rowwise().maxCoeff();
}

/// The longest stretch that fits, if that is a good part of the lines and holds most modes.
std::optional<Remedy> betterBand(const ModelCase& exam, const Eigen::ArrayXd& ratios)
{
    const Curves& curves = exam.data.curves;
    std::pair<Index, Index> best;
    for (Index block = 0, first = 0; block < ratios.size(); ++block) {
        first = ratios[block] > 1 ? block + 1 : first;
        if (block + 1 - first > best.second - best.first)
            best = {first, block + 1};
    }
    const Index length = best.second - best.first;
    if (4 * length < ratios.size() || length == ratios.size())
        return {};
    const auto hertzAt = [&](Index line) { return exam.response.hertz[exam.data.lines[line]]; };
    const double low = hertzAt(curves.blockStart(best.first));
    const double high = hertzAt(curves.blockStart(best.second) - 1);
    const auto within = exam.modesWhere(
        [&](const Mode& mode) { return mode.isPhysical() && low < mode.frequency && mode.frequency < high; });
    if (2 * std::ssize(within) < std::ranges::count_if(exam.model.modes, &Mode::isPhysical))
        return {};
    return Remedy{fmt::format("Fit from {:.4g} to {:.4g} Hz", low, high),
                  {{"model-band", fmt::format("{:.6g}:{:.6g}", low, high)}}};
}

/// The likely cause of a misfit, as a sentence, and what helps.
std::pair<std::string, std::optional<Remedy>> causeOfMisfit(const ModelCase& exam,
                                                            const Eigen::ArrayXd& ratios)
{
    const auto& [response, options, data, found, model, findings] = exam;
    if (options.poles)
        return {"The given poles may be too few.",
                Remedy{"Choose the poles automatically", {{"poles", "auto"}}}};
    if (found.looksConjugated && found.wouldBeUnstable)
        return {"Its phase rises at each peak, as when it is stored with the opposite sign.",
                exam.otherConvention()};
    if (found.wouldBeUnstable)
        return {"Unstable poles would fit.", Remedy{"Allow unstable poles", {{"unstable"}}}};
    if (model.order + 2 > options.maxOrder && options.maxOrder < greatestModelOrder)
        return {"The limit on its order was reached.",
                Remedy{"Allow more poles",
                       {{"max-order", std::to_string(std::min(2 * options.maxOrder, greatestModelOrder))}}}};
    // Pruning leaves a full model a little short of its limit.
    if (10 * model.order > 9 * greatestModelOrder)
        return {fmt::format("A model has room for {} pairs of poles, and the band seems to hold more.",
                            greatestModelOrder / 2),
                Remedy{"Fit a narrower band", {{"model-band"}}}};
    if (found.delayFitsBetter)
        return {fmt::format("The response has a delay of {:.4g} s, which poles cannot follow.",
                            found.unaskedDelay / data.top),
                Remedy{"Fit a delay", {{"delay"}}}};
    return {"Causes are noise, distortion, a system that changed while it was measured, or standard errors "
            "that are too small.",
            betterBand(exam, ratios)};
}

void findModelMisfit(ModelCase& exam)
{
    const auto& [response, options, data, found, model, findings] = exam;
    const Curves& curves = data.curves;
    // Exact data have no roughness, so without standard errors only a plain misfit counts.
    constexpr double plainShare = 0.1;
    const Eigen::ArrayXd ratios = misfitOverLimit(exam, data.hasNoise ? 0 : plainShare);
    const double shared = std::max(std::min(found.errors.correlatedLines, 20.0), curves.sharedLines);
    // However rough a response is, a model that misses half of it is none.
    const bool throughout = model.hasNoise ? std::pow(model.rmsMisfit, 2) >
                                                 2 * (1 + 3 * std::sqrt(shared / found.fit.count.sum()))
                                           : model.rmsMisfit > 0.5;
    if (!throughout && ratios.maxCoeff() <= 1)
        return;

    Evidence evidence;
    for (Eigen::ArrayXd left = ratios; evidence.pages.size() < 3;) {
        Index block = 0;
        if (left.maxCoeff(&block) <= 1 && !evidence.pages.empty())
            break;
        const auto lines = Eigen::seq(curves.blockStart(block), curves.blockStart(block + 1) - 1);
        Index line = 0;
        (found.residual(lines, Eigen::all).array().abs2() * curves.weight(lines, Eigen::all).array().square())
            .rowwise()
            .sum()
            .maxCoeff(&line);
        evidence.pages.push_back(data.lines[curves.blockStart(block) + line]);
        const Index reach = 1 + left.size() / 20;
        left(Eigen::seq(std::max<Index>(0, block - reach), std::min(block + reach, left.size() - 1))) = 0;
    }
    const std::string places = firstFew(evidence.pages.size(), [&](std::size_t index) {
        return fmt::format("{:.4g} Hz", exam.response.hertz[evidence.pages[index]]);
    });
    const std::string extent =
        model.hasNoise
            ? fmt::format("{:.3g} standard errors overall, where noise alone gives 1, and by up to {:.3g}",
                          model.rmsMisfit, std::sqrt(found.fit.level.maxCoeff()))
            : asPercent(model.rmsMisfit) + " overall, and most clearly";
    if (!throughout && misfitOverLimit(exam, negligibleEffect).maxCoeff() <= 1) {
        exam.findings.push_back({FindingKind::ModelMisfit, Severity::Note,
                                 "The model misses a little more than the noise.",
                                 fmt::format("It does so near {}, by under {} of the response.", places,
                                             asPercent(negligibleEffect)),
                                 std::move(evidence)});
        return;
    }
    auto [cause, remedy] = causeOfMisfit(exam, ratios);
    exam.findings.push_back(
        {FindingKind::ModelMisfit, Severity::Caution, "The model does not fit within the noise.",
         fmt::format("It misses the data by {} near {}. A mode there may be missing or biased. {}", extent,
                     places, cause),
         std::move(evidence), std::move(remedy)});
}

void findUnstablePoles(ModelCase& exam)
{
    const auto sure = [&](const Mode& mode) {
        return 3 * (mode.isReal() ? mode.frequencyError / mode.frequency
                                  : mode.dampingError / -mode.damping) <
               1;
    };
    const auto shown = exam.modesWhere([&](const Mode& mode) { return mode.damping < 0 && sure(mode); });
    const auto doubtful = exam.modesWhere([&](const Mode& mode) { return mode.damping < 0 && !sure(mode); });
    if (!shown.empty() && exam.found.looksConjugated && !std::ranges::all_of(shown, &Mode::isReal))
        exam.findings.push_back(
            {FindingKind::Conjugated, Severity::Caution, "Every mode is unstable.",
             fmt::format(
                 "The phase rises through the peaks at {}, where that of a passive structure falls. Most "
                 "likely it is stored with the opposite sign, and the damping has the wrong sign too.",
                 frequenciesOf(shown)),
             exam.linesAt(shown), exam.otherConvention()});
    if (!shown.empty())
        exam.findings.push_back(
            {FindingKind::UnstablePoles, Severity::Note, "The model is unstable.",
             fmt::format(
                 "It has poles in the right half plane at {}. That is right for a plant that needs its "
                 "controller, such as a magnetic bearing. For a passive structure, check for swapped "
                 "channels or a conjugated response.",
                 frequenciesOf(shown)),
             exam.linesAt(shown)});
    if (!doubtful.empty())
        exam.findings.push_back(
            {FindingKind::DoubtfulPoles, Severity::Caution, "Some unstable poles are doubtful.",
             fmt::format(
                 "The poles at {} lie within three standard errors of the axis. They serve the fit, but make "
                 "a simulation diverge. Delete them{} before you design a controller.",
                 frequenciesOf(doubtful), shown.empty() ? ", or ask for a stable model," : ""),
             exam.linesAt(doubtful),
             shown.empty() ? std::optional(Remedy{"Keep the poles stable", {{"stable"}}}) : std::nullopt});
}

void findNegativeDelay(ModelCase& exam)
{
    if (!(exam.model.delay < 0))
        return;
    const bool plain = -exam.model.delay > 3 * exam.model.delayError;
    exam.findings.push_back(
        {FindingKind::NegativeDelay,
         Severity::Caution,
         "The delay is negative.",
         fmt::format("It is {:.4g} s, which no system has and programs for state spaces refuse. {}",
                     exam.model.delay,
                     plain ? "The inputs may have been sampled later than the outputs, or it stands for a "
                             "zero above the band."
                           : "It is no more than its error, so the response shows no delay."),
         {},
         Remedy{"Fit no delay", {{"no-delay"}}}});
}

void noteModelBasis(ModelCase& exam)
{
    const auto note = [&](FindingKind kind, const char* headline, std::string message,
                          std::optional<Remedy> remedy = {}) {
        exam.findings.push_back({kind, Severity::Note, headline, std::move(message), {}, std::move(remedy)});
    };
    if (!exam.model.hasNoise)
        note(FindingKind::NoNoiseLevel, "The response has no standard errors.",
             "The weights and the intervals come from how rough the response is from line to line.");
    if (exam.response.shaping.addedDecay > 0)
        note(FindingKind::AddedDecay, "The window's damping was taken out.",
             fmt::format(
                 "The exponential window added a decay of {:.4g} per second to every pole. The modes and the "
                 "model are without it, so their peaks are higher than those of the response.",
                 exam.response.shaping.addedDecay));
    if (exam.found.unaskedDelay != 0 &&
        !exam.modesWhere([](const Mode& mode) { return mode.role == Mode::Role::Delay; }).empty())
        note(FindingKind::PolesForDelay, "Some poles stand for a delay.",
             fmt::format("The response has a delay of {:.4g} s. A model with a delay needs fewer poles.",
                         exam.found.unaskedDelay / exam.data.top),
             Remedy{"Fit a delay", {{"delay"}}});
    if (const auto moving =
            exam.modesWhere([](const Mode& mode) { return mode.isPhysical() && mode.scatter > 0; });
        !moving.empty())
        note(FindingKind::MovingPoles, "Some poles differ from point to point.",
             fmt::format(
                 "At {}, each point has one pole of its own, as when the mass of a sensor roves. Each such "
                 "mode has their mean, and the misfit is that of the points' own poles.",
                 frequenciesOf(moving)));
    if (exam.data.emptyEntries > 0)
        note(FindingKind::EmptyEntries, "Some entries are empty.",
             fmt::format(
                 "The response is zero or missing in {} of its {} entries. They were not fitted, so the "
                 "model there is only what the modes' shapes imply.",
                 exam.data.emptyEntries, exam.response.entries()));
}

} // namespace

std::vector<Finding> diagnoseModel(const Response& response, const ModelOptions& options,
                                   const Measured& data, const Identified& found, const Model& model)
{
    ModelCase exam{response, options, data, found, model};
    for (const auto test : {findWidenedPeaks, findOneLinePoles, findModelMisfit, findUnstablePoles,
                            findNegativeDelay, noteModelBasis})
        test(exam);
    foldFindings(exam.findings);
    return std::move(exam.findings);
}

} // namespace pagefit::modal
