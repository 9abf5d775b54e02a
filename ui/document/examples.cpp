#include "ui/document/examples.h"

#include "compute/examples/bearing.h"
#include "io/import/open_analysis.h"
#include "io/results/example.h"
#include "io/results/plate_example.h"
#include "io/series/rotor_example.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

OpenDataset recordLoopExample(const Progress& progress)
{
    const LoopExample example(loopExampleShape, 1);
    const auto source = std::make_shared<const Source>(example.source());
    return {.source = source, .input = importBatch(*source, {.recording = example.choice()}, progress)};
}

OpenDataset hitPlateExample(const Progress& progress)
{
    OpenRequest request{{{.import = {.recording = plateChoice()}}},
                        std::make_shared<const Source>(plateSource(SimulatedPlate(plateShape, 1)))};
    return {.source = request.source, .input = openAnalysis(request, progress)};
}

} // namespace

ExampleEntry bearingEntry(std::size_t pages)
{
    return {.title = "Simulated bearing, " + countText(pages, "page"),
            .description = pages < bearingShape.pages
                               ? "With a bad experiment, mains hum and a few spikes to find"
                               : "The same at full size: 230 MB of complex pages",
            .make = [pages](const Progress& progress) {
                return OpenDataset{.input = {.batch = simulateBearing(pages, 1, progress).batch}};
            }};
}

const std::vector<ExampleEntry>& examples()
{
    static const std::vector<ExampleEntry> all{
        bearingEntry(1201),
        bearingEntry(bearingShape.pages),
        {"Simulated modal test", "A hammer visits 63 points of a plate: watch its shapes move",
         hitPlateExample},
        {"Simulated rotor at five speeds",
         "A series, with its Campbell diagram and its margins",
         {},
         rotorExamplePlan},
        {"Simulated closed-loop recording", "A minute of time series from a bearing under feedback",
         recordLoopExample},
    };
    return all;
}

} // namespace pagefit
