#include "app/cli/job.h"
#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "io/analysis/values.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"
#include "io/results/example.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {
namespace {

constexpr const char* exampleNames = "bearing|random|recording|toeplitz";

/// Hands `write` a dataset that borrows the arrays. Its first text describes it.
void generateExample(const std::string& name, std::optional<Shape> asked, std::uint64_t seed,
                     const Progress& progress, const std::function<void(const Dataset&)>& write)
{
    const Shape usual = name == "recording"  ? loopExampleShape
                        : name == "toeplitz" ? Shape{64, 64, 1, 1000}
                                             : bearingShape;
    const Shape shape = asked.value_or(usual);
    if (name == "bearing" && shape != Shape{usual.rows, usual.columns, usual.outputs, shape.pages})
        throw InputError(
            "--shape: the bearing is 60x2x2, with any number of pages. Give a shape such as 60x2x2x1001.");
    requireFeasible(shape, name == "toeplitz");
    const std::string recipe = fmt::format("{}, seed {}", shapeText(shape), seed);
    if (name == "bearing") {
        const BearingExample example = simulateBearing(shape.pages, seed, progress);
        write(exampleDataset(example, fmt::format("A simulated magnetic bearing, {}. Planted: a bad "
                                                  "experiment ({}), mains hum on {} pages, and {} spikes.",
                                                  recipe, example.badRow + 1, example.humPages.size(),
                                                  example.spikes.size())));
    } else if (name == "random") {
        write(exampleDataset(randomPages(shape, seed), "Simulated random pages, " + recipe + '.'));
    } else if (name == "toeplitz") {
        write(exampleDataset(toeplitzPages(shape, seed),
                             "Simulated Toeplitz pages, " + recipe +
                                 ". A holds first columns: open it with --toeplitz."));
    } else {
        write(LoopExample(shape, seed).dataset());
    }
}

ExitStatus runGenerate(Invocation& invocation)
{
    std::vector<std::string> kinds;
    std::vector<std::filesystem::path> outputs;
    std::optional<Shape> shape;
    std::uint64_t seed = 1;
    Arguments& arguments = invocation.arguments;
    arguments.positionals("EXAMPLE", exampleNames, [&](const std::string& text) { kinds.push_back(text); });
    arguments.pathsOption("--out", "Write .npz, .mat or .h5; may be repeated", outputs);
    arguments.option("--shape", "MxNxKxP", "Rows, columns of A, columns of B and pages",
                     [&](const std::string& text) { shape = parseShape(text); });
    arguments.option("--seed", "S", "The same seed gives the same data; 1 by default",
                     [&](const std::string& text) { seed = parseWhole(text, 0); });
    addThreadsOption(arguments);
    arguments.parse();

    if (kinds.size() != 1 || std::ranges::count(splitAt(exampleNames, '|'), kinds.front()) == 0)
        throw InputError(fmt::format("Name one example to generate: {}.", exampleNames));
    if (outputs.empty())
        throw InputError("No file to write is named. Add, for instance, --out example.npz.");
    std::ranges::for_each(outputs, requireDatasetFormat);
    checkTargets(outputs, {}, true);
    generateExample(kinds.front(), shape, seed, invocation.progress(), [&](const Dataset& dataset) {
        StagedFiles files;
        Json written = Json::array();
        for (const std::filesystem::path& path : outputs) {
            writeDataset(files, path, dataset, invocation.progress());
            written.push_back(pathText(path));
        }
        files.commit();
        const std::string& description = dataset.texts.front().text;
        invocation.print(
            {{"example", kinds.front()}, {"seed", seed}, {"description", description}, {"files", written}},
            description + '\n' + writtenText(outputs));
    });
    return ExitStatus::Done;
}

} // namespace

const Command generateCommand{"generate", "Write simulated example data, with the true answer beside them",
                              "generate bearing --out bearing.mat", runGenerate};

} // namespace pagefit
