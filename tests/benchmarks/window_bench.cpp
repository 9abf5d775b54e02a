// Times what the user of the window waits for, on the simulated bearing and a long recording:
// window-bench [PAGES]
#include "compute/base/order_statistics.h"
#include "compute/base/stopwatch.h"
#include "compute/choose/choose.h"
#include "compute/examples/bearing.h"
#include "compute/examples/noise.h"
#include "compute/examples/plate.h"
#include "compute/solve/gpu.h"
#include "ui/document/baseline.h"
#include "ui/document/examples.h"
#include "ui/plots/plot.h"
#include "ui/shapes/shape_plot.h"
#include "ui/window/main_window.h"

#include <fmt/core.h>

#include <ctime>

namespace pagefit {
namespace {

constexpr int trials = 11;

/// Runs the event loop until a condition holds and everything that is due has been painted.
void runUntil(const std::function<bool()>& condition)
{
    while (!condition())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // Layouts, and then the paint events that they cause.
    for (int round = 0; round < 4; ++round)
        QApplication::processEvents();
}

void paintWhatIsDue()
{
    runUntil([] { return true; });
}

double medianSeconds(const std::function<double(int trial)>& timed)
{
    std::vector<double> seconds(trials);
    for (int trial = 0; trial < trials; ++trial)
        seconds[trial] = timed(trial);
    return medianOf(seconds);
}

void printTime(std::string_view what, double seconds)
{
    fmt::print("{:<64}{:>8.1f} ms\n", what, 1000 * seconds);
}

void openBearing(MainWindow& window, std::size_t pages)
{
    window.document().openExample(bearingEntry(pages), AfterOpening::Wait);
    runUntil([&] { return !window.document().isBusy(); });
}

void finishFit(MainWindow& window)
{
    runUntil([&] { return !window.document().isBusy(); });
    if (!window.document().isSolved())
        throw std::runtime_error("The fit failed.");
}

void timeFirstPlots(MainWindow& window)
{
    Document& document = window.document();
    const Stopwatch clock;
    document.solve();
    runUntil([&] { return document.solution() || !document.isBusy(); });
    const double plotted = clock.seconds();
    const auto first = document.solution();
    finishFit(window);
    const double fitting = first->fit->seconds + (first->preview ? 0 : first->plainSeconds);
    fmt::print("Solver: {}\n", first->device.toStdString());
    printTime("Solve to first plots", plotted);
    printTime("  of that, after the fit", plotted - fitting);
}

/// Without the bad experiment nearly all pages are calm. Without another, each takes the whole search.
void timeUnticking(MainWindow& window, const std::string& tab, bool bad)
{
    Document& document = window.document();
    std::vector<double> fitting;
    std::vector<double> painting;
    std::vector<double> working;
    const auto untick = [&](int /*trial*/) {
        const std::size_t row = bad ? 16 : 3;
        const Stopwatch clock;
        const std::clock_t started = std::clock();
        document.setRowsExcluded({row}, true);
        double delivered = 0;
        const QObject listener;
        QObject::connect(&document, &Document::solutionChanged, &listener,
                         [&] { delivered = clock.seconds(); });
        finishFit(window);
        const double seconds = clock.seconds();
        working.push_back(static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC);
        fitting.push_back(document.solution()->fit->seconds);
        painting.push_back(seconds - delivered);
        document.setRowsExcluded({row}, false);
        finishFit(window);
        return seconds;
    };
    printTime(
        fmt::format("Unticking {} experiment to redrawn plots, {} tab", bad ? "the bad" : "a sound", tab),
        medianSeconds(untick));
    printTime("  of that, the fit with its outlier search", medianOf(fitting));
    printTime("  of that, drawing", medianOf(painting));
    printTime("  processor time", medianOf(working));
}

/// The slower of panning at half the range and zooming in from the whole.
double frameSeconds(MainWindow& window)
{
    ViewState& view = window.document().view();
    const Extent full = view.fullRange();
    const auto frame = [&](double low, double high) {
        const Stopwatch clock;
        view.setRange({std::lerp(full.low, full.high, low), std::lerp(full.low, full.high, high)});
        paintWhatIsDue();
        return clock.seconds();
    };
    const double pan = medianSeconds([&](int trial) { return frame(0.04 * trial, 0.5 + 0.04 * trial); });
    const double zoom = medianSeconds([&](int trial) { return frame(0.01 * trial, 1 - 0.01 * trial); });
    frame(0, 1);
    return std::max(pan, zoom);
}

/// Shows each tab that has plots to draw, once the cores are idle.
void forEachTab(MainWindow& window, const std::function<void(const std::string& name)>& measure)
{
    auto* tabs = window.findChild<QTabWidget*>("views");
    for (int tab = 0; tab < tabs->count(); ++tab) {
        tabs->setCurrentIndex(tab);
        runUntil([&] { return !window.baseline().isPending(); });
        if (tabs->isTabVisible(tab) &&
            std::ranges::any_of(tabs->widget(tab)->findChildren<Plot*>(), &Plot::hasData))
            measure(tabs->tabText(tab).toStdString());
    }
}

/// Noise in eight channels at 20 kHz. Only its first second becomes pages, which the Time tab does not draw.
ExampleEntry noiseEntry(std::size_t seconds)
{
    return {
        .title = "Noise", .make = [seconds](const Progress& progress) {
            auto recording = std::make_shared<Recording>(Recording{20'000, 20'000 * seconds});
            for (std::size_t channel = 0; channel < 8; ++channel) {
                Noise noise(1, channel);
                Buffer<double> samples(recording->samples);
                std::ranges::generate(samples, [&] { return noise.normal(); });
                (channel < 2 ? recording->inputs : recording->outputs)
                    .push_back({{"noise", "V"}, std::move(samples)});
            }
            const SpectrumSettings first{.time = Band{0, 1}};
            Batch batch = estimateRecording(recording, first, {}, progress).batch;
            // As many rows as the whole would have.
            batch.rowOrigins.clear();
            for (std::size_t row = 0; row + 1 < 2 * seconds; ++row)
                batch.rowOrigins.push_back(
                    {0, static_cast<double>(row) / 2, static_cast<double>(row) / 2 + 1});
            return OpenDataset{.input = {std::move(batch), {.recording = RecordingChoice()}, {}, recording}};
        }};
}

/// The slowest of panning at half, a hundredth and a ten-thousandth of the recording.
double timeFrameSeconds(MainWindow& window, std::size_t seconds)
{
    window.document().openExample(noiseEntry(seconds), AfterOpening::Wait);
    runUntil([&] { return !window.document().isBusy(); });
    window.findChild<QTabWidget*>("views")->setCurrentIndex(1);
    paintWhatIsDue();
    auto* plot = window.findChild<Plot*>("time");
    double slowest = 0;
    for (const double share : {0.5, 1e-2, 1e-4})
        slowest = std::max(slowest, medianSeconds([&](int trial) {
                               const double width = share * static_cast<double>(seconds);
                               const Stopwatch clock;
                               plot->xAxis->setRange(width * trial / trials, width * trial / trials + width);
                               plot->replot();
                               paintWhatIsDue();
                               return clock.seconds();
                           }));
    return slowest;
}

/// Of a plate with 2,000 nodes, as large as the window.
double shapeFrameSeconds(MainWindow& window)
{
    const SimulatedPlate plate({1, 2000, 1, 257}, 1);
    ShapePlot plot(window.document());
    plot.setShapes(std::make_shared<const Mesh>(&plate.geometry(), plate.truth().points),
                   {shownMode(plate.truth(), 8)});
    plot.resize(window.size());
    plot.show();
    runUntil([&] { return plot.windowHandle()->isExposed(); });
    return medianSeconds([&](int trial) {
        const Stopwatch clock;
        plot.setReach(0.02F * static_cast<float>(trial));
        paintWhatIsDue();
        return clock.seconds();
    });
}

void benchWindow(int argc, char** argv)
{
    const Stopwatch clock;
    const QApplication application(argc, argv);
    MainWindow window(Memory::Forget);
    window.resize(1920, 1080);
    window.show();
    runUntil([&] { return window.windowHandle()->isExposed(); });
    printTime("From main() to the painted window, 1920×1080", clock.seconds());

    printTime("A frame of a moving shape with 2,000 nodes", shapeFrameSeconds(window));

    const std::size_t pages = argc > 1 ? std::stoul(argv[1]) : bearingShape.pages;
    openBearing(window, pages);
    fmt::print("Shape: {}\n", shapeText(window.document().dataset()->batch().shape));
    // Otherwise the first fit would wait for the rest of the GPU's start, which is no part of drawing.
    if (gpuStatus().usable)
        printTime("From main() to the data loaded and the GPU started", clock.seconds());
    timeFirstPlots(window);
    std::map<std::string, double> frames;
    forEachTab(window, [&](const std::string& tab) {
        timeUnticking(window, tab, true);
        timeUnticking(window, tab, false);
        frames[tab] = frameSeconds(window);
    });

    openBearing(window, 10 * pages);
    window.document().solve();
    finishFit(window);
    forEachTab(window, [&](const std::string& tab) {
        printTime("A pan or zoom frame, " + tab + " tab", frames.at(tab));
        printTime("  with ten times the pages", frameSeconds(window));
    });
    printTime("A pan frame, Time tab, a minute of 8 channels at 20 kHz", timeFrameSeconds(window, 60));
    printTime("  with ten minutes", timeFrameSeconds(window, 600));
}

} // namespace
} // namespace pagefit

int main(int argc, char** argv)
{
    try {
        pagefit::benchWindow(argc, argv);
    } catch (const std::exception& error) {
        fmt::print(stderr, "window-bench: {}\n", error.what());
        return 1;
    }
}
