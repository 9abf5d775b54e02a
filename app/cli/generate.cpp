#include "app/cli/job.h"
#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "io/analysis/values.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"
#include "io/results/example.h"
#include "io/results/plate_example.h"
#include "io/series/rotor_example.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {
namespace {

constexpr const char* exampleNames = "bearing|plate|random|recording|rotor|toeplitz";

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

/// Returns its description.
std::string generatePlate(Shape shape, std::uint64_t seed, std::span<const std::filesystem::path> folders,
                          const Progress& progress)
{
    const SimulatedPlate plate(shape, seed);
    for (const std::filesystem::path& folder : folders)
        writePlate(plate, folder, progress);
    const Recording first = plate.record(0);
    std::vector<std::string> sensors;
    sensors.reserve(first.outputs.size());
    for (const TimeSeries& sensor : first.outputs)
        sensors.push_back("*:" + sensor.channel.name);
    std::vector<double> hertz;
    std::ranges::transform(plate.truth().modes, std::back_inserter(hertz), &ModeShape::frequency);
    return fmt::format(
        "A simulated hammer test of a plate at {} points, seed {}. Its modes lie at {:.2f} Hz. "
        "Model it with --inputs \"*:hammer\" --outputs \"{}\"",
        shape.columns, seed, fmt::join(hertz, ", "), fmt::join(sensors, ","));
}

/// A file for each speed: in the folder that a path without an extension names, and else beside that path.
void generateRotor(Invocation& invocation, const std::vector<std::filesystem::path>& outputs,
                   std::uint64_t seed)
{
    StagedFiles files;
    std::vector<std::filesystem::path> paths;
    std::string description;
    for (const double speed : rotorExampleSpeeds) {
        const Dataset dataset = rotorDataset({speed, seed});
        description = dataset.texts.front().text;
        for (const std::filesystem::path& output : outputs) {
            if (std::error_code ignored; !output.has_extension())
                std::filesystem::create_directory(output, ignored);
            std::filesystem::path path = output.has_extension() ? output : output / "rotor.npz";
            path.replace_filename(pathFromText(
                fmt::format("{}_{}rpm{}", pathText(path.stem()), speed, pathText(path.extension()))));
            writeDataset(files, paths.emplace_back(path), dataset, invocation.progress());
        }
    }
    files.commit();
    Json written = Json::array();
    std::ranges::transform(paths, std::back_inserter(written), pathText);
    invocation.print({{"example", "rotor"}, {"seed", seed}, {"description", description}, {"files", written}},
                     description + '\n' + writtenText(paths));
}

ExitStatus runGenerate(Invocation& invocation)
{
    std::vector<std::string> kinds;
    std::vector<std::filesystem::path> outputs;
    std::optional<Shape> shape;
    std::uint64_t seed = 1;
    Arguments& arguments = invocation.arguments;
    arguments.positionals("EXAMPLE", exampleNames, [&](const std::string& text) { kinds.push_back(text); });
    arguments.pathsOption("--out",
                          "Write .npz, .mat or .h5, or for the plate and the rotor a folder; may be repeated",
                          outputs);
    arguments.option("--shape", "MxNxKxP", "Rows, columns of A, columns of B and pages",
                     [&](const std::string& text) { shape = parseShape(text); });
    arguments.option("--seed", "S", "The same seed gives the same data; 1 by default",
                     [&](const std::string& text) { seed = parseWhole(text, 0); });
    addThreadsOption(arguments);
    arguments.parse();

    if (kinds.size() != 1 || std::ranges::count(splitAt(exampleNames, '|'), kinds.front()) == 0)
        throw InputError(fmt::format("Name one example to generate: {}.", exampleNames));
    const bool plate = kinds.front() == "plate";
    if (outputs.empty())
        throw InputError(plate ? "No folder to write is named. Add, for instance, --out hits."
                               : "No file to write is named. Add, for instance, --out example.npz.");
    if (kinds.front() == "rotor") {
        if (shape)
            throw InputError("--shape: the rotor has four axes and five speeds, and takes no shape.");
        generateRotor(invocation, outputs, seed);
        return ExitStatus::Done;
    }
    std::string description;
    if (plate) {
        description = generatePlate(shape.value_or(plateShape), seed, outputs, invocation.progress());
    } else {
        std::ranges::for_each(outputs, requireDatasetFormat);
        checkTargets(outputs, {}, true);
        generateExample(kinds.front(), shape, seed, invocation.progress(), [&](const Dataset& dataset) {
            StagedFiles files;
            for (const std::filesystem::path& path : outputs)
                writeDataset(files, path, dataset, invocation.progress());
            files.commit();
            description = dataset.texts.front().text;
        });
    }
    Json written = Json::array();
    std::ranges::transform(outputs, std::back_inserter(written), pathText);
    invocation.print(
        {{"example", kinds.front()}, {"seed", seed}, {"description", description}, {"files", written}},
        description + '\n' + writtenText(outputs));
    return ExitStatus::Done;
}

} // namespace

const Command generateCommand{"generate", "Write simulated example data, with the true answer beside them",
                              "generate bearing --out bearing.mat", runGenerate};

} // namespace pagefit
