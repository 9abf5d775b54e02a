#include "io/run/run.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/base/stopwatch.h"
#include "compute/base/wording.h"
#include "compute/structure/indicator.h"
#include "compute/structure/orbits.h"
#include "compute/structure/reciprocity.h"
#include "compute/verify/solvers.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

void setTypedPoints(std::span<const std::string> names, const std::string& noun, std::span<Channel> channels)
{
    const std::vector<Point> points = pointsNamed(names);
    if (!points.empty() && points.size() != channels.size())
        throw InputError(fmt::format("There must be one point for each {}: {}, not {}.", noun,
                                     channels.size(), points.size()),
                         {{"Name other points", {{noun + "-points"}}}});
    for (std::size_t index = 0; index < points.size(); ++index)
        setPoint(channels[index], points[index]);
}

/// A reader has done this already, but a caller's arrays come with no units.
void setTypedUnits(std::span<const Channel> typed, const std::string& noun, std::span<Channel> channels)
{
    while (!typed.empty() && typed.back().unit.empty())
        typed = typed.first(typed.size() - 1);
    if (typed.size() > channels.size())
        throw InputError(fmt::format("There are {} for {}.", counted(typed.size(), "unit"),
                                     counted(channels.size(), noun)),
                         {{"Give at most one for each", {{noun + "-units"}}}});
    for (std::size_t index = 0; index < typed.size(); ++index)
        if (!typed[index].unit.empty())
            channels[index].unit = typed[index].unit;
}

/// Gives the response its points and its kind of motion, and judges it as that of a structure.
void placeOnStructure(const ImportSettings& import, const Input& input, Response& response)
{
    const StructureChoice& choice = import.structure;
    if (input.visits.empty()) {
        setTypedUnits(import.inputs, "input", response.inputs);
        setTypedUnits(import.outputs, "output", response.outputs);
        setTypedPoints(choice.inputPoints, "input", response.inputs);
        setTypedPoints(choice.outputPoints, "output", response.outputs);
    }
    // A stored result has these findings from its own points.
    using enum FindingKind;
    std::erase_if(response.findings, [](const Finding& finding) {
        return std::ranges::count(std::array{FlippedDirection, NoDrivingPoint, NotReciprocal}, finding.kind) >
               0;
    });
    std::ranges::move(judgeDrivingPoints(response), std::back_inserter(response.findings));
    std::ranges::stable_sort(response.findings, std::greater(), &Finding::severity);
    if (choice.motion)
        response = convertedTo(*choice.motion, response);
}

} // namespace

bool Outcome::failedCheck() const
{
    return fit ? fit->summary.counts.failed > 0
               : !input->visits.empty() &&
                     std::ranges::count(response.findings, FindingKind::Failed, &Finding::kind) > 0;
}

std::vector<Finding> Outcome::findings() const
{
    std::vector<Finding> all = response.findings;
    if (model)
        all.insert(all.end(), model->findings.begin(), model->findings.end());
    if (shapes)
        all.insert(all.end(), shapes->findings.begin(), shapes->findings.end());
    std::ranges::stable_sort(all, std::greater(), &Finding::severity);
    return all;
}

std::optional<bool> Outcome::isWithinLimit(const LoopAxis& axis) const
{
    const bool spoilt = std::ranges::any_of(response.findings, [](const Finding& finding) {
        return finding.severity == Severity::Fault || finding.kind == FindingKind::MisplacedReference;
    });
    if (!analysis.loop.peakLimit || spoilt || !axis.returnsToOne)
        return std::nullopt;
    const bool within = axis.peak.value <= *analysis.loop.peakLimit;
    return within && axis.beyondBand ? std::nullopt : std::optional(within);
}

Runner::Runner(std::shared_ptr<const Input> input, Workload workload, Context context)
    : m_input(std::move(input)), m_workload(workload), m_context(context)
{
    m_context.solvers = solverTable();
}

Outcome Runner::run(Analysis analysis, const Progress& progress)
{
    std::shared_ptr<const Fit> fit;
    if (!m_input->finished) {
        if (!m_fitter)
            m_fitter.emplace(std::shared_ptr<const Batch>(m_input, &m_input->batch), analysis.solver,
                             m_workload, m_context);
        fit = std::make_shared<const Fit>(m_fitter->fit(analysis.options, progress));
    }
    Outcome outcome;
    withThreads(m_context.threads, [&] { outcome = outcomeOf(std::move(analysis), m_input, fit); });
    return outcome;
}

Outcome run(Analysis analysis, std::shared_ptr<const Input> input, const Context& context,
            const Progress& progress)
{
    return Runner(std::move(input), Workload::OneFit, context).run(std::move(analysis), progress);
}

Outcome outcomeOf(Analysis analysis, std::shared_ptr<const Input> input, std::shared_ptr<const Fit> fit)
{
    const ImportSettings& import = analysis.import;
    const std::vector<double>& gains =
        analysis.options.injection == Injection::Input ? import.gainsA : import.gainsB;
    Response response = fit ? responseOf(input->batch, fit, gains) : *input->finished;
    if (fit)
        response.conditions = input->conditions;
    if (!fit) {
        response.narrow(analysis.options);
        std::ranges::copy(input->batch.findings, std::back_inserter(response.findings));
    }
    placeOnStructure(import, *input, response);
    if (const std::optional<double> typed = parseNumber(import.speed))
        response.conditions.speed = typed;
    if (analysis.loop.role)
        takeAsLoop(response, *analysis.loop.role);
    std::optional<Loop> loop = response.sensitivity ? loopOf(*response.sensitivity) : std::nullopt;
    if (loop)
        judgeLoop(response, *loop,
                  import.recording && !analysis.loop.role ? import.recording->references
                                                          : std::vector<std::string>());
    return {std::move(analysis), std::move(input), std::move(fit), std::move(response), std::move(loop)};
}

Outcome withModel(Outcome outcome, const Progress& progress)
{
    const Stopwatch clock;
    outcome.response.requireFrequencies();
    const std::vector<Plane> planes = planesOf(outcome.response.outputs, outcome.analysis.model.planes);
    outcome.model =
        std::make_shared<const Model>(fitModel(outcome.response, outcome.analysis.model, progress));
    const Response& response = outcome.response;
    ShapeResults results{
        shapesOf(withPlanesAsNodes(response, outcome.analysis.model.planes), *outcome.model)};
    results.mac = macMatrix(results.shapes, results.shapes);
    if (const auto& others = outcome.input->structure.otherShapes)
        results.otherMac = macMatrix(results.shapes, *others);
    if (const auto& geometry = outcome.input->structure.geometry)
        results.findings = judgeGeometry(*geometry, results.shapes.points);
    results.indicator = modeIndicator(response, response.x, progress);
    results.modelIndicator = modeIndicator(response, outcome.model->fitted, progress);
    outcome.shapes = std::make_shared<const ShapeResults>(std::move(results));
    // At rest, any blend of a repeated pair is a mode.
    const bool turns =
        outcome.response.conditions.speed.value_or(outcome.analysis.model.planes.empty() ? 0 : 1) != 0;
    outcome.whirls.clear();
    for (const Mode& mode : outcome.model->modes)
        outcome.whirls.push_back(turns && !mode.isReal() ? whirlOf(mode.shape, planes) : Whirl::None);
    outcome.modelSeconds = clock.seconds();
    return outcome;
}

} // namespace pagefit
