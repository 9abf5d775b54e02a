#include "io/import/structure/import_roving.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/pages/provenance.h"
#include "compute/structure/reciprocity.h"
#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "io/import/recording/import_recording.h"
#include "io/import/structure/route.h"
#include "io/run/adjust.h"
#include "io/run/run.h"

#include <fmt/core.h>

#include <atomic>

namespace pagefit {
namespace {

/// What one stop gave.
struct StopResult {
    Visit visit;
    Response response; ///< without lines, if it gave none
    std::shared_ptr<const Provenance> method;
    SpectrumSettings cut;
    std::vector<std::string> notes;
    std::exception_ptr failure;
};

/// How all stops are to be cut.
struct CommonCut {
    SpectrumSettings spectrum;
    bool equalRuns = false; ///< every run ends where the shortest does
};

std::vector<Stop> stopsOf(const Source& source, const ImportSettings& settings)
{
    const RecordingChoice& choice = settings.recording.value();
    if (choice.inputs.empty() || choice.outputs.empty())
        return {};
    return routeOf(pointsOfRuns(findChannels(source, choice.inputs, choice.axes),
                                findChannels(source, choice.outputs, choice.axes)),
                   settings.structure);
}

/// "Hammer at 25 points", from the method of one of them.
std::shared_ptr<const Provenance> methodOfStops(Provenance method, std::size_t stops)
{
    method.recognised = fmt::format("{} at {}", method.recognised.substr(0, method.recognised.find(',')),
                                    counted(stops, "point"));
    method.marks.clear();
    return std::make_shared<const Provenance>(std::move(method));
}

RecordingPlan planOfStop(const RecordingPlan& whole, const Stop& stop, std::size_t longest = SIZE_MAX)
{
    RecordingPlan plan{.outputs = whole.outputs,
                       .size = {whole.size.rate, 0, 0, whole.size.inputs},
                       .clock = {whole.clock.rate, whole.clock.startSeconds}};
    for (std::size_t index = 0; const RecordedChannel& channel : whole.channels) {
        RecordedChannel& part =
            plan.channels.emplace_back(RecordedChannel{channel.typedName, channel.channel});
        std::vector<double>& skews = plan.skews.emplace_back();
        for (const std::size_t run : stop.runs) {
            part.runs.emplace_back(channel.runs[run]).samples = std::min(channel.runs[run].samples, longest);
            if (!whole.skews[index].empty())
                skews.push_back(whole.skews[index][run]);
        }
        ++index;
    }
    plan.size.runs = stop.runs.size();
    plan.size.samples = plan.channels.front().samples();
    for (const RecordedChannel::Run& run : plan.channels.front().runs)
        plan.size.lengths.push_back(run.samples);
    if (std::ranges::min(plan.size.lengths) == plan.size.samples)
        plan.size.lengths.clear();
    if (whole.clock.rates.empty())
        return plan;
    plan.size.rate = plan.clock.rate = whole.clock.rates[stop.runs.front()];
    for (const std::size_t run : stop.runs)
        plan.clock.rates.push_back(whole.clock.rates[run]);
    if (std::ranges::min(plan.clock.rates) == std::ranges::max(plan.clock.rates))
        plan.clock.rates.clear();
    return plan;
}

void setPoints(const Stop& stop, Response& response)
{
    for (std::size_t index = 0; index < stop.points.size(); ++index)
        setPoint(index < response.inputs.size() ? response.inputs[index]
                                                : response.outputs[index - response.inputs.size()],
                 stop.points[index]);
}

/// It keeps neither the samples, the pages nor the fit.
void fitStop(Analysis analysis, Input input, StopResult& result)
{
    // A card would take longer to receive these few pages than the processor takes to fit them.
    if (analysis.solver == "auto")
        analysis.solver = "cpu";
    for (std::vector<Channel>* side : {&input.batch.inputs, &input.batch.outputs})
        for (Channel& channel : *side)
            setPoint(channel, {});
    const Outcome outcome = run(std::move(analysis), std::make_shared<const Input>(std::move(input)));
    Response& response = result.response = outcome.response;
    response.x = std::vector(response.x.begin(), response.x.end());
    response.standardError = std::vector(response.standardError.begin(), response.standardError.end());
    response.sensitivity.reset();
    result.visit.rows = outcome.fit->shape.rows;
    result.visit.residual = outcome.fit->summary.relres.median;
}

std::vector<StopResult> visitAll(const RecordingPlan& plan, std::span<const Stop> stops,
                                 const Analysis& whole, const CommonCut& cut, bool fitting,
                                 const Progress& progress, std::size_t memory)
{
    Analysis analysis{.import = whole.import, .solver = whole.solver, .options = whole.options};
    analysis.import.structure = {.roving = Roving::None};
    analysis.import.recording->spectrum = cut.spectrum;
    const std::size_t longest =
        cut.equalRuns && !plan.size.lengths.empty() ? std::ranges::min(plan.size.lengths) : SIZE_MAX;
    std::vector<StopResult> results(stops.size());
    std::atomic<std::size_t> done = 0;
    parallelFor(stops.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            progress.report(fitting ? "Fitting each point" : "Cutting each point",
                            shareOf(done++, stops.size()));
            StopResult& result = results[index];
            Recording recording =
                readRecording(planOfStop(plan, stops[index], longest), {.stop = progress.stop});
            try {
                Input input =
                    inputOf(std::move(recording), analysis.import, {}, {.stop = progress.stop}, memory);
                applyTypedNames(analysis.import, input.batch);
                result.method = input.batch.provenance;
                result.cut = input.settings.recording->spectrum;
                if (result.method->rows == Subject::Hits && input.batch.axis.size() > 1)
                    result.cut.segment =
                        std::lround(plan.size.rate / (input.batch.axis.at(1) - input.batch.axis[0]));
                result.notes = input.notes;
                if (fitting) {
                    fitStop(analysis, std::move(input), result);
                    setPoints(stops[index], result.response);
                    continue;
                }
                result.response.hertz = input.batch.axis;
                result.response.shaping = shapingOf(*result.method, result.response.lineSpacing());
            } catch (const InputError& error) {
                result = {.failure = std::current_exception()};
                result.visit.findings = {
                    {FindingKind::UnusedPoint, Severity::Caution, "A point gave no response.",
                     fmt::format("{} It is left out; measure it again.", error.cause())}};
            }
        }
    });
    if (std::ranges::all_of(results, [](const StopResult& result) { return result.failure != nullptr; }))
        std::rethrow_exception(results.front().failure);
    return results;
}

/// The next length down that has no prime factor over 5, which FFTW transforms quickly.
std::size_t smoothLengthUpTo(std::size_t length)
{
    for (length -= length % 2;; length -= 2) {
        std::size_t rest = length;
        for (const std::size_t factor : {2, 3, 5})
            while (rest > 1 && rest % factor == 0)
                rest /= factor;
        if (rest <= 1)
            return length;
    }
}

/// Changes the cut so that the stops come nearer to sharing their lines. False where they share them.
bool reconcile(std::span<const StopResult> results, CommonCut& cut)
{
    std::map<std::string, std::vector<const StopResult*>> byMethod;
    for (const StopResult& result : results)
        if (!result.failure)
            byMethod[result.method->method].push_back(&result);
    const auto& [method, most] =
        *std::ranges::max_element(byMethod, {}, [](const auto& each) { return each.second.size(); });
    const StopResult& first = *most.front();
    if (byMethod.size() == 1 && std::ranges::all_of(most, [&](const StopResult* result) {
            return canMerge(first.response, result->response);
        }))
        return false;
    const bool hits = first.method->rows == Subject::Hits;
    std::vector<std::size_t> lengths;
    for (const StopResult* result : most) {
        if (result->cut.segment)
            lengths.push_back(*result->cut.segment);
        if (result->method->addedDecay > 0)
            cut.spectrum.window = Window::Exponential;
    }
    cut.spectrum.method = method;
    cut.spectrum.reason = first.cut.reason;
    cut.equalRuns = !hits;
    if (lengths.empty() || cut.spectrum.segment)
        return true;
    // One hurried point must not cost all others their resolution.
    std::ranges::sort(lengths);
    const std::size_t usual = lengths[lengths.size() / 2];
    cut.spectrum.segment = hits ? smoothLengthUpTo(*std::ranges::lower_bound(lengths, usual / 2)) : usual;
    return true;
}

Input mergedInput(std::span<const Stop> stops, std::vector<StopResult> results,
                  std::vector<std::string> notes)
{
    std::vector<Response> parts;
    std::vector<Visit> visits;
    for (std::size_t index = 0; index < stops.size(); ++index) {
        Visit& visit = visits.emplace_back(std::move(results[index].visit));
        visit.name = stops[index].name;
        visit.origin = stops[index].origin;
        parts.push_back(std::move(results[index].response));
        std::ranges::copy_if(parts.back().findings, std::back_inserter(visit.findings),
                             [](const Finding& finding) { return !finding.folded; });
    }
    Response merged = mergeVisits(parts, visits);
    parts.clear();
    if (const std::optional<std::string> placed = placeReferences(merged))
        notes.push_back(*placed);
    Input input = inputOf(std::move(merged), std::move(notes));
    input.visits = std::move(visits);
    return input;
}

} // namespace

std::optional<Input> importRoving(const Source& source, const Analysis& analysis, const Progress& progress,
                                  std::optional<std::size_t> memoryLimit)
{
    const RecordingChoice& choice = analysis.import.recording.value();
    const std::vector<Stop> stops = stopsOf(source, analysis.import);
    if (stops.empty())
        return {};
    if (!analysis.options.excludedRows.empty())
        throw InputError(
            "Each point of a roving test numbers its own experiments, so none can be excluded by its number.",
            {{"Reject the outliers instead", {{"exclude-rows", "none"}, {"outliers", "reject"}}}});
    requireUnchanged(source);
    const RecordingPlan plan = planRecording(source, choice);
    const std::size_t memory = usableMemory(memoryLimit);
    CommonCut cut{choice.spectrum};
    std::vector<StopResult> results = visitAll(plan, stops, analysis, cut, false, progress, memory);
    reconcile(results, cut);
    const std::size_t entries = plan.size.inputs * plan.outputs * stops.size();
    const std::size_t lines = std::ranges::max(results, {}, [](const StopResult& result) {
                                  return result.response.hertz.size();
                              }).response.hertz.size();
    if (const std::size_t bytes = 2 * entries * lines * (sizeof(Complex) + 2 * sizeof(double));
        bytes > memory)
        throw InputError(fmt::format("The responses of {} need {} of memory, and {} may be used.",
                                     counted(stops.size(), "point"), bytesText(bytes), bytesText(memory)),
                         {{"Take shorter rows", {{"segment"}}}});
    results = visitAll(plan, stops, analysis, cut, true, progress, memory);
    // In shorter rows a point may still ring, and then all need its window.
    if (reconcile(results, cut))
        results = visitAll(plan, stops, analysis, cut, true, progress, memory);
    for (const auto& array : source.arrays)
        array->finishReading();

    const StopResult& first = *std::ranges::find(results, nullptr, &StopResult::failure);
    auto method = methodOfStops(*first.method, stops.size());
    std::vector<std::string> notes{
        fmt::format("{} at {:.10g} Hz ({}). At {}:", counted(plan.size.runs, "run"), plan.size.rate,
                    plan.clock.origin, stops[&first - results.data()].name)};
    for (const std::string& note : first.notes)
        notes.front() += ' ' + note;
    notes.insert(notes.end(), source.notes.begin(), source.notes.end());
    Input input = mergedInput(stops, std::move(results), std::move(notes));
    input.batch.provenance = std::move(method);
    input.batch.findings = plan.clock.findings;
    input.settings = analysis.import;
    return input;
}

Input sampleRecording(const Source& source, const ImportSettings& settings, const Progress& progress,
                      std::optional<std::size_t> memoryLimit)
{
    const std::vector<Stop> stops = stopsOf(source, settings);
    if (stops.empty())
        return importRecording(source, settings, progress, memoryLimit);
    const RecordingPlan plan = planOfStop(planRecording(source, *settings.recording), stops.front());
    Input input = inputOf(readRecording(plan, progress), settings, {}, progress, usableMemory(memoryLimit));
    input.batch.provenance = methodOfStops(*input.batch.provenance, stops.size());
    input.notes.insert(input.notes.begin(),
                       fmt::format("These are the figures of {}.", stops.front().origin));
    return input;
}

std::optional<Input> importRovingResponses(const Source& source, const ImportSettings& settings,
                                           const Progress& progress)
{
    const StructureChoice& choice = settings.structure;
    if (choice.roving.value_or(Roving::None) == Roving::None)
        return {};
    std::set<std::filesystem::path> holders;
    for (const auto& array : source.arrays)
        holders.insert(array->info.file);
    std::vector<RunPoints> runs;
    std::vector<Response> responses;
    for (const std::filesystem::path& file : source.files) {
        if (!holders.contains(file) || holders.size() == 1)
            continue;
        const Response& response =
            responses.emplace_back(*importResponse(openSource({file}, progress), settings).finished);
        if (response.inputs.size() != responses.front().inputs.size() ||
            response.outputs.size() != responses.front().outputs.size())
            throw InputError(
                fmt::format("{}: it has other inputs or outputs than {}. Merge only files of one kind.",
                            pathText(file), runs.front().origin));
        RunPoints& points = runs.emplace_back(RunPoints{pathText(file.filename())});
        std::ranges::transform(response.inputs, std::back_inserter(points.inputs), pointOf);
        std::ranges::transform(response.outputs, std::back_inserter(points.outputs), pointOf);
    }
    std::vector<Stop> stops;
    std::vector<StopResult> results;
    for (const Stop& stop : runs.empty() ? std::vector<Stop>() : routeOf(runs, choice))
        for (const std::size_t run : stop.runs) {
            stops.push_back({.name = stop.name, .origin = runs[run].origin});
            results.push_back({{.residual = NAN}, std::move(responses[run])});
            setPoints(stop, results.back().response);
        }
    if (stops.empty())
        return {};
    Input input = mergedInput(stops, std::move(results), source.notes);
    input.settings = settings;
    return input;
}

} // namespace pagefit
