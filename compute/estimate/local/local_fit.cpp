#include "compute/estimate/local/local_fit.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/estimate/array_places.h"
#include "compute/estimate/local/local_kernels.h"
#include "compute/fit/excited.h"

#include <atomic>

namespace pagefit {
namespace {

static_assert(static_cast<int>(LocalStatus::Ok) == static_cast<int>(PageStatus::Ok) &&
              static_cast<int>(LocalStatus::RankDeficient) == static_cast<int>(PageStatus::RankDeficient) &&
              static_cast<int>(LocalStatus::Failed) == static_cast<int>(PageStatus::Failed));

std::vector<PageGroup> groupPages(std::span<const double> places, double narrowest, double top)
{
    std::vector<PageGroup> groups;
    for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
        while (end < places.size() && places[end] < places[first] + narrowest)
            ++end;
        const double low = groups.empty() ? -1 : groups.back().high;
        const double high = end < places.size() ? (places[end - 1] + places[end]) / 2 : top + 1;
        groups.push_back({first, static_cast<int>(end - first),
                          std::max(narrowest, end - first == 1 ? high - low : 0), low, high});
    }
    return groups;
}

std::size_t unknownsOf(const Recording& recording)
{
    return 3 * std::max(recording.inputs.size(), recording.references.size()) + 2;
}

std::size_t responsesOf(const Recording& recording)
{
    return recording.outputs.size() + (recording.references.empty() ? 0 : recording.inputs.size());
}

double lastLineOf(const Recording& recording)
{
    return std::floor(static_cast<double>(recording.samples) / 2);
}

double greatestHalfWidth(std::span<const PageGroup> groups)
{
    return std::ranges::max(groups, {}, &PageGroup::halfWidth).halfWidth;
}

/// The multiply-adds of a group that tries every form.
double workOfGroup(const Recording& recording, std::span<const Excerpt> pieces, double halfWidth)
{
    // A piece's sums, and its idle threads, cost as much as this many rows.
    constexpr double rowsOfPiece = 16;
    // In narrowest windows: all polynomials, and all rational models with their four steps, at rest and not.
    constexpr double polynomialWidths = 100;
    constexpr double rationalWidths = 2 * 4 * 7;
    double rows = 0;
    for (const Excerpt& piece : pieces)
        rows += 2 * halfWidth * shareOf(piece.samples, recording.samples) + rowsOfPiece;
    const auto columns = static_cast<double>(unknownsOf(recording) + 3);
    const auto responses = static_cast<double>(responsesOf(recording));
    return 4 * rows * columns *
           (polynomialWidths * (columns + 3 * responses) + rationalWidths * columns * responses);
}

/// Sizes the fit, and leaves the kernels to fill it.
LocalArrays arraysOf(Shape shape, Fit& fit, ArrayPlaces& arrays)
{
    fit = makeFit(shape);
    fit.freedom.resize(shape.pages * shape.outputs);
    std::ranges::fill(fit.dominantRow, -1);
    return {.x = arrays.wanted<LineValue>(fit.x),
            .standardError = arrays.wanted<double>(fit.standardError),
            .relres = arrays.wanted<double>(fit.relres),
            .freedom = arrays.wanted<float>(fit.freedom),
            .cond = arrays.wanted<double>(fit.cond),
            .backwardError = arrays.wanted<double>(fit.backwardError),
            .errorBound = arrays.wanted<double>(fit.errorBound),
            .columnNorm = arrays.wanted<double>(fit.columnNorm),
            .rank = arrays.wanted<std::int32_t>(fit.rank),
            .status = arrays.wanted<std::uint8_t>(fit.status)};
}

/// Without the arrays that the host has to place.
LocalProblem problemOf(const Recording& recording, const RunSpectra& spectra,
                       std::span<const PageGroup> groups)
{
    const auto* const lines = reinterpret_cast<const LineValue*>(spectra.lines.get());
    const double widest = 2 * mostLocalWidths * greatestHalfWidth(groups);
    std::int64_t rows = 0;
    for (const LocalPiece& piece : spectra.pieces)
        rows +=
            std::min(static_cast<std::int64_t>(widest * piece.density) + 2, piece.lines) + widestLocalPadding;
    return {.drives = lines + spectra.drives.first * spectra.stride,
            .responses = lines + spectra.responses.first * spectra.stride,
            .transient =
                spectra.differenced ? reinterpret_cast<const LineValue*>(spectra.transient.data()) : nullptr,
            .stride = spectra.stride,
            .groupCount = groups.size(),
            .pieceCount = static_cast<int>(spectra.pieces.size()),
            .driveCount = static_cast<int>(spectra.drives.count),
            .responseCount = static_cast<int>(spectra.responses.count),
            .loopInputs = static_cast<int>(spectra.responses.count - recording.outputs.size()),
            .mostPlaces = std::ranges::max(groups, {}, &PageGroup::pages).pages,
            .mostRows = static_cast<int>(rows),
            .firstLine = static_cast<double>(spectra.firstLine()),
            .lastLine = lastLineOf(recording),
            .turnPerLine = -2 * static_cast<double>(spectra.lag) / static_cast<double>(recording.samples),
            .residual = reinterpret_cast<LineValue*>(spectra.residual.get())};
}

constexpr std::string_view localStage = "Fitting local models";

template <bool Surveys>
void runOnAllCores(const LocalProblem& problem, const Progress& progress)
{
    constexpr std::size_t grain = 16;
    std::atomic<std::size_t> done = 0;
    parallelFor(problem.groupCount, grain, [&](std::size_t begin, std::size_t end) {
        Buffer<char> memory(LocalWorkspace(problem, nullptr).bytes);
        for (std::size_t first = begin; first < end; first += grain) {
            progress.report(localStage, Surveys ? 0 : shareOf(done += grain, problem.groupCount + grain));
            runOnCore(LocalStage<Surveys>{problem, first, std::min(first + grain, end), memory.data()}, 0);
        }
    });
}

/// A warp takes one group after another. A launch is short enough for a display's watchdog, and for the user
/// to stop it.
void searchOnCard(CardQueue& card, const LocalProblem& problem, double groupWork, const Progress& progress)
{
    constexpr double launchSeconds = 0.5;
    const std::size_t bytes = LocalWorkspace(problem, nullptr).bytes;
    const std::size_t teams = std::min({problem.groupCount, warpsAtOnce * card.multiprocessors(),
                                        std::max<std::size_t>(card.freeBytes() / 4 / bytes, 1)});
    const auto memory = card.allocate<char>(teams * bytes);
    const std::size_t step =
        teams * static_cast<std::size_t>(std::max(launchSeconds / secondsOfWarp(card, groupWork), 1.0));
    const auto runStage = [&]<bool Surveys>(LocalStage<Surveys> stage) {
        for (std::size_t first = 0; first < problem.groupCount; first += step) {
            progress.report(localStage, Surveys ? 0 : shareOf(first, problem.groupCount));
            stage = {problem, first, std::min(first + step, problem.groupCount), memory.get(), teams};
            card.run(stage, teams * threadsInWarp);
            card.wait();
        }
    };
    runStage(LocalSurvey());
    runStage(LocalAnswers());
}

} // namespace

double narrowestHalfWidth(const Recording& recording, std::span<const Excerpt> pieces)
{
    // With 8 degrees of freedom, a band is a tenth wider than with many.
    const std::size_t needed = unknownsOf(recording) + 8;
    for (std::size_t half = 4; 4 * half + 2 <= recording.samples; half += 1 + half / 16) {
        std::size_t rows = 0;
        for (const Excerpt& piece : pieces)
            rows += std::max<std::size_t>(2 * half * piece.samples / recording.samples, 3) - 3;
        if (rows >= needed)
            return static_cast<double>(half);
    }
    return 0;
}

double localWork(const Recording& recording)
{
    // A line lies in 14 windows. A rational fit factors four times for each response, on up to a quarter of
    // the lines.
    const auto unknowns = static_cast<double>(unknownsOf(recording));
    return 7.0 * static_cast<double>(recording.runs * recording.samples) * unknowns * unknowns *
           static_cast<double>(1 + responsesOf(recording));
}

Effort localEffort(const Recording& recording, std::span<const Excerpt> pieces,
                   std::span<const double> places)
{
    // Of a core and of a card, for each product of localWork(), on noise.
    constexpr double coreSeconds = 1.5e-10;
    constexpr double cardWork = 10;
    // A piece is transformed by launches of its own.
    constexpr double workOfPiece = 5e9;
    const std::vector<PageGroup> groups =
        groupPages(places, narrowestHalfWidth(recording, pieces), lastLineOf(recording));
    const std::size_t series = 2 * recording.channels().size() * recording.runs * recording.samples;
    const std::size_t entries = places.size() * unknownsOf(recording) / 3 * responsesOf(recording);
    const double ofGroup = workOfGroup(recording, pieces, greatestHalfWidth(groups));
    // With few groups, most of a card is idle.
    const double idle = std::max(shareOf(2048, groups.size()), 1.0);
    return {coreSeconds * localWork(recording),
            cardWork * idle * localWork(recording) + workOfPiece * static_cast<double>(pieces.size()),
            ofGroup, series * sizeof(double) + 2 * entries * (sizeof(Complex) + sizeof(double))};
}

Fit fitLocally(const Recording& recording, const RunSpectra& spectra, std::span<const double> places,
               const Progress& progress)
{
    const std::vector<PageGroup> groups =
        groupPages(places, narrowestHalfWidth(recording, spectra.parts), lastLineOf(recording));
    LocalProblem problem = problemOf(recording, spectra, groups);
    ArrayPlaces arrays(spectra.card.get());
    problem.rounding = arrays.given(spectra.rounding);
    problem.pieces = arrays.given(spectra.pieces);
    problem.groups = arrays.given(groups);
    problem.places = arrays.given(places);
    Buffer<DriveSurvey> surveys(groups.size());
    Buffer<double> noise(groups.size() * spectra.responses.count);
    problem.surveys = arrays.wanted<DriveSurvey>(surveys, false);
    problem.noise = arrays.wanted<double>(noise, false);
    Fit onDrives;
    Fit ofLoop;
    problem.onDrives =
        arraysOf({0, spectra.drives.count, spectra.responses.count, places.size()}, onDrives, arrays);
    const bool closed = problem.loopInputs > 0;
    if (closed)
        problem.ofLoop =
            arraysOf({0, recording.inputs.size(), recording.outputs.size(), places.size()}, ofLoop, arrays);

    if (spectra.card) {
        searchOnCard(*spectra.card, problem, workOfGroup(recording, spectra.parts, greatestHalfWidth(groups)),
                     progress);
    } else {
        runOnAllCores<true>(problem, progress);
        runOnAllCores<false>(problem, progress);
    }
    arrays.collect();

    Fit& fit = closed ? ofLoop : onDrives;
    fit.excited = drivenPages(onDrives, DriveKind::Broadband);
    if (places[0] < problem.firstLine)
        fit.excited[0] = 0;
    if (closed) {
        fit.onReferences = std::move(onDrives.x);
        fit.onReferencesError = std::move(onDrives.standardError);
    }
    return std::move(fit);
}

} // namespace pagefit
