#include "compute/modal/model_findings.h"

#include "compute/base/wording.h"
#include "compute/modal/pole_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

struct ModelCase {
    const Response& response;
    const ModelOptions& options;
    const Curves& data;
    const Model& model;
    double correlated;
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
            evidence.pages.push_back(std::ranges::min(data.lines, {}, [&](std::size_t line) {
                return std::abs(response.hertz[line] - mode->frequency);
            }));
        return evidence;
    }
    /// Far narrower than the lines are apart, and with no damping that could be told from none.
    [[nodiscard]] bool restsOnOneLine(const Mode& mode) const
    {
        const auto above = std::ranges::lower_bound(data.lines, mode.frequency, {},
                                                    [&](std::size_t line) { return response.hertz[line]; });
        if (mode.isReal() || above == data.lines.begin() || above == data.lines.end())
            return false;
        const double halfWidth =
            std::abs(mode.damping * mode.frequency + response.shaping.addedDecay / (2 * std::numbers::pi));
        if (halfWidth > (response.hertz[*above] - response.hertz[*(above - 1)]) / 2)
            return false;
        // A true mode, however sharp, still shows a few lines away.
        const auto place = static_cast<std::size_t>(above - data.lines.begin());
        const auto strength = [&](std::size_t at) {
            double sum = 0;
            for (const Curves::Curve& curve : data.curves)
                sum +=
                    std::norm(curve.weight[at] * mode.residue[curve.entry] /
                              (Complex(response.shaping.addedDecay, data.omega[at] * data.top) - mode.pole));
            return sum / static_cast<double>(data.curves.size());
        };
        const double noise = model.hasNoise ? 1 : std::pow(model.rmsMisfit / guessedShare, 2);
        return std::max(strength(place - std::min<std::size_t>(place, 3)),
                        strength(std::min(place + 2, data.lines.size() - 1))) < noise;
    }
    /// More poles, where their limit ended the search.
    [[nodiscard]] std::optional<Remedy> higherOrder() const
    {
        if (options.poles || model.order + 4 <= options.maxOrder || options.maxOrder >= greatestModelOrder ||
            2 * options.maxOrder >= data.lines.size())
            return {};
        return Remedy{"Allow more poles",
                      {{"max-order", std::to_string(std::min(2 * options.maxOrder, greatestModelOrder))}}};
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
        return mode.inBand && !mode.isReal() &&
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
    const std::vector<const Mode*> lone =
        exam.modesWhere([&](const Mode& mode) { return exam.restsOnOneLine(mode); });
    if (lone.empty())
        return;
    std::string others;
    for (const Mode& mode : exam.model.modes)
        if (std::ranges::count(lone, &mode) == 0)
            others += fmt::format("{}{:.6g}:{:.4g}", others.empty() ? "" : ",", mode.frequency, mode.damping);
    exam.findings.push_back(
        {FindingKind::OneLinePoles, Severity::Caution, "Some poles rest on a single line.",
         fmt::format("Nothing of the poles at {} shows a few lines away. They are more likely hum or a "
                     "speed of rotation than modes.",
                     frequenciesOf(lone)),
         exam.linesAt(lone), Remedy{"Delete them", {{"poles", others.empty() ? "none" : others}}}});
}

void findModelMisfit(ModelCase& exam)
{
    const auto& [response, options, data, model, correlated, findings] = exam;
    if (!model.hasNoise)
        return;
    std::vector<double> worst(data.lines.size());
    for (const Curves::Curve& curve : data.curves) {
        std::vector<double> squares;
        squares.reserve(data.lines.size());
        for (const std::size_t line : data.lines)
            squares.push_back(std::pow(model.misfit[line * response.entries() + curve.entry], 2));
        squares = meanAround(squares, misfitReach);
        std::ranges::transform(worst, squares, worst.begin(),
                               [](double a, double b) { return std::fmax(a, b); });
    }
    // The standard errors are estimates themselves, so they get a margin beside what chance allows.
    constexpr double window = 2 * misfitReach + 1;
    const auto values = static_cast<double>(data.values);
    const double shared = std::min(std::max(correlated, response.shaping.sharedLines), window);
    const double tail = std::log(100 * values / window) * shared / window;
    const double limit = 2 * (1 + std::sqrt(2 * tail) + tail);
    const bool throughout = model.rmsMisfit * model.rmsMisfit > 2 * (1 + 3 * std::sqrt(shared / values));
    const double greatest = std::ranges::max(worst);
    if (!throughout && greatest <= limit)
        return;

    Evidence evidence;
    while (evidence.pages.size() < 3) {
        const auto place = static_cast<std::size_t>(std::ranges::max_element(worst) - worst.begin());
        if (!evidence.pages.empty() && worst[place] <= limit)
            break;
        evidence.pages.push_back(data.lines[place]);
        const std::size_t reach = std::max(2 * misfitReach, worst.size() / 20);
        std::fill(&worst[place - std::min(place, reach)],
                  worst.data() + std::min(place + reach + 1, worst.size()), 0);
    }
    const std::string places = firstFew(evidence.pages.size(), [&](std::size_t index) {
        return fmt::format("{:.4g} Hz", exam.response.hertz[evidence.pages[index]]);
    });
    const std::optional<Remedy> remedy = options.poles
                                             ? Remedy{"Choose the poles automatically", {{"poles", "auto"}}}
                                         : options.stable ? Remedy{"Allow unstable poles", {{"unstable"}}}
                                                          : exam.higherOrder();
    exam.findings.push_back(
        {FindingKind::ModelMisfit, Severity::Caution, "The model does not fit within the noise.",
         fmt::format(
             "It misses the data by {:.3g} standard errors overall, where noise alone gives 1, and by up to "
             "{:.3g} near {}. The intervals are widened for that, but a mode there may be missing or biased. "
             "Causes are too few poles, {}distortion, or a system that changed while it was measured. A "
             "narrower band is easier to fit.",
             model.rmsMisfit, std::sqrt(greatest), places, options.delay ? "" : "a delay, "),
         std::move(evidence), remedy});
}

void findUnstablePoles(ModelCase& exam)
{
    // A rigid body's poles lie below the band, and are seen from there. Those above it are not.
    const auto sure = [&](const Mode& mode) {
        const double error =
            mode.isReal() ? mode.frequencyError / mode.frequency : mode.dampingError / -mode.damping;
        return error < 1.0 / 3 && mode.frequency <= exam.model.band.high;
    };
    const auto found = exam.modesWhere(
        [&](const Mode& mode) { return mode.damping < 0 && sure(mode) && !exam.restsOnOneLine(mode); });
    const auto doubtful = exam.modesWhere(
        [&](const Mode& mode) { return mode.damping < 0 && !sure(mode) && !exam.restsOnOneLine(mode); });
    if (!found.empty())
        exam.findings.push_back(
            {FindingKind::UnstablePoles, Severity::Note, "The model is unstable.",
             fmt::format(
                 "It has poles in the right half plane at {}. That is right for a plant that needs its "
                 "controller, such as a magnetic bearing. For a passive structure, check for swapped "
                 "channels or a conjugated response.",
                 frequenciesOf(found)),
             exam.linesAt(found)});
    if (!doubtful.empty())
        exam.findings.push_back(
            {FindingKind::DoubtfulPoles, Severity::Caution, "Some unstable poles are doubtful.",
             fmt::format(
                 "The data do not show that the poles at {} are unstable: they lie above the band, or "
                 "within their interval of the axis. They serve the fit, but make a simulation diverge. "
                 "Delete them{} before you design a controller.",
                 frequenciesOf(doubtful), found.empty() ? ", or ask for a stable model," : ""),
             exam.linesAt(doubtful),
             found.empty() ? std::optional(Remedy{"Keep the poles stable", {{"stable"}}}) : std::nullopt});
}

void noteModelBasis(ModelCase& exam)
{
    const auto note = [&](FindingKind kind, const char* headline, std::string message,
                          std::optional<Remedy> remedy = {}) {
        exam.findings.push_back({kind, Severity::Note, headline, std::move(message), {}, std::move(remedy)});
    };
    if (!exam.model.hasNoise)
        note(FindingKind::NoNoiseLevel, "The response has no standard errors.",
             "The weights and the intervals come from the model's own residual, so nothing tells whether it "
             "fits "
             "within the noise.",
             exam.higherOrder());
    if (exam.response.shaping.addedDecay > 0)
        note(FindingKind::AddedDecay, "The window's damping was taken out.",
             fmt::format(
                 "The exponential window added a decay of {:.4g} per second to every pole. The modes and the "
                 "model are without it, so their peaks are higher than those of the response.",
                 exam.response.shaping.addedDecay));
    if (const std::size_t missing = exam.response.entries() - exam.data.curves.size(); missing > 0)
        note(FindingKind::EmptyEntries, "Some entries are empty.",
             fmt::format("The response is zero or missing in {} of its {} entries. The model is zero there.",
                         missing, exam.response.entries()));
}

} // namespace

std::vector<Finding> diagnoseModel(const Response& response, const ModelOptions& options, const Curves& data,
                                   const Model& model, double correlated)
{
    ModelCase exam{response, options, data, model, correlated};
    for (const auto test :
         {findWidenedPeaks, findOneLinePoles, findModelMisfit, findUnstablePoles, noteModelBasis})
        test(exam);
    foldFindings(exam.findings);
    return std::move(exam.findings);
}

} // namespace pagefit
