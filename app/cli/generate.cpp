#include "app/cli/job.h"
#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "io/analysis/values.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/example.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

struct GenerateRequest {
    std::optional<Shape> shape;
    std::uint64_t seed = 1;
    Progress progress;
    /// Call it once, while the arrays that the dataset borrows are alive. Its first text describes it.
    std::function<void(const Dataset&)> write;
};

void generateBearing(const GenerateRequest& request)
{
    const Shape shape = request.shape.value_or(bearingShape);
    if (shape != Shape{bearingShape.rows, bearingShape.columns, bearingShape.outputs, shape.pages})
        throw InputError(
            "--shape: the bearing is 60x2x2, with any number of pages. Give a shape such as 60x2x2x1001.");
    requireFeasible(shape);
    const BearingExample example = simulateBearing(shape.pages, request.seed, request.progress);
    request.write(
        exampleDataset(example, fmt::format("A simulated magnetic bearing, {}, seed {}. Planted: a bad "
                                            "experiment ({}), mains hum on {} pages, and {} spikes.",
                                            shapeText(shape), request.seed, example.badRow + 1,
                                            example.humPages.size(), example.spikes.size())));
}

void generateRandom(const GenerateRequest& request)
{
    const Shape shape = request.shape.value_or(bearingShape);
    requireFeasible(shape);
    request.write(
        exampleDataset(randomPages(shape, request.seed),
                       fmt::format("Simulated random pages, {}, seed {}.", shapeText(shape), request.seed)));
}

void generateRecording(const GenerateRequest& request)
{
    const Shape shape = request.shape.value_or(loopExampleShape);
    requireFeasible(shape);
    request.write(LoopExample(shape, request.seed).dataset());
}

void generateToeplitz(const GenerateRequest& request)
{
    const Shape shape = request.shape.value_or(Shape{64, 64, 1, 1000});
    requireFeasible(shape, true);
    request.write(exampleDataset(
        toeplitzPages(shape, request.seed),
        fmt::format("Simulated Toeplitz pages, {}, seed {}. A holds first columns: open it with --toeplitz.",
                    shapeText(shape), request.seed)));
}

struct Generator {
    std::string_view name;
    void (*generate)(const GenerateRequest& request);
};

constexpr std::array generators{
    Generator{"bearing", generateBearing},
    Generator{"random", generateRandom},
    Generator{"recording", generateRecording},
    Generator{"toeplitz", generateToeplitz},
};

std::string generatorNames()
{
    std::string names;
    for (const Generator& generator : generators)
        names.append(names.empty() ? "" : "|").append(generator.name);
    return names;
}

const Generator& chosenGenerator(const std::vector<std::string>& kinds)
{
    const auto* found =
        std::ranges::find(generators, kinds.size() == 1 ? kinds.front() : "", &Generator::name);
    if (found == generators.end())
        throw InputError("Name one example to generate: " + generatorNames() + ".");
    return *found;
}

void checkExamplePaths(const std::vector<std::filesystem::path>& outputs)
{
    if (outputs.empty())
        throw InputError("No file to write is named. Add, for instance, --out example.npz.");
    StagedFiles trial;
    for (const std::filesystem::path& path : outputs) {
        requireDatasetFormat(path);
        std::ignore = trial.stage(path);
    }
}

ExitStatus runGenerate(Invocation& invocation)
{
    std::vector<std::string> kinds;
    std::vector<std::filesystem::path> outputs;
    GenerateRequest request{.progress = invocation.progress()};
    Arguments& arguments = invocation.arguments;
    arguments.positionals("EXAMPLE", generatorNames(),
                          [&](const std::string& text) { kinds.push_back(text); });
    arguments.pathsOption("--out", "Write .npz, .mat or .h5; may be repeated", outputs);
    arguments.option("--shape", "MxNxKxP", "Rows, columns of A, columns of B and pages",
                     [&](const std::string& text) { request.shape = parseShape(text); });
    arguments.option("--seed", "S", "The same seed gives the same data; 1 by default",
                     [&](const std::string& text) { request.seed = parseWhole(text, 0); });
    addThreadsOption(arguments);
    arguments.parse();

    const Generator& generator = chosenGenerator(kinds);
    checkExamplePaths(outputs);
    request.write = [&](const Dataset& dataset) {
        StagedFiles files;
        Json written = Json::array();
        for (const std::filesystem::path& path : outputs) {
            writeDataset(files, path, dataset, request.progress);
            written.push_back(pathText(path));
        }
        files.commit();
        const std::string description = dataset.texts.empty() ? "" : dataset.texts.front().text;
        invocation.print({{"example", generator.name},
                          {"seed", request.seed},
                          {"description", description},
                          {"files", written}},
                         description + '\n' + writtenText(outputs));
    };
    generator.generate(request);
    return ExitStatus::Done;
}

} // namespace

const Command generateCommand{"generate", "Write simulated example data, with the true answer beside them",
                              "generate bearing --out bearing.mat", runGenerate};

} // namespace pagefit
