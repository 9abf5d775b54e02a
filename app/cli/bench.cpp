#include "compute/verify/bench.h"
#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/solve/cpu/kernels.h"
#include "compute/solve/gpu.h"
#include "io/analysis/setting_names.h"
#include "io/analysis/values.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {

template <>
constexpr auto settingNames<PageKind> =
    std::array{"random", "alike-inputs", "dead-input", "polynomials", "outliers", "one-a"};

template <>
constexpr auto settingNames<Element> = std::array{"float32", "float64", "complex64", "complex128"};

namespace {

/// A line for each name, and a column for each shape.
std::string timingTableText(const std::vector<BenchCase>& batches,
                            const std::vector<std::vector<Timing>>& timings)
{
    std::vector<std::vector<std::string>> rows{{"ms"}, {"pages"}};
    for (std::size_t index = 0; index < batches.size(); ++index) {
        rows[0].push_back(shapeText(batches[index].shape));
        rows[1].push_back(settingName(batches[index].kind));
        for (const Timing& timing : timings[index]) {
            auto row =
                std::ranges::find_if(rows, [&](const auto& cells) { return cells.front() == timing.name; });
            if (row == rows.end())
                row = rows.insert(row, std::vector{timing.name});
            row->resize(index + 1);
            row->push_back(fmt::format("{:10.3f}", timing.milliseconds));
        }
    }
    return tableText(rows);
}

ExitStatus runBench(Invocation& invocation)
{
    std::vector<Shape> shapes;
    BenchOptions options;
    Arguments& arguments = invocation.arguments;
    arguments.repeatedOption("--shape", "MxNxKxP",
                             "Rows, columns of A, columns of B and pages; may be repeated",
                             [&](const std::string& text) { shapes.push_back(parseShape(text)); });
    arguments.option("--only", "NAME,...", "Time only these solvers or lines of the table",
                     [&](const std::string& text) { options.only = parseList(text); });
    PageKind kind = PageKind::Random;
    arguments.option("--kind", settingChoices<PageKind>(), "What the pages of those shapes are like",
                     [&](const std::string& text) { kind = settingNamed<PageKind>(text); });
    arguments.option("--type", settingChoices<Element>(), "The type in which the pages are stored",
                     [&](const std::string& text) { options.element = settingNamed<Element>(text); });
    arguments.flag("--toeplitz", "Time the solvers of Toeplitz pages", options.toeplitz);
    addThreadsOption(arguments);
    addDeviceOption(arguments);
    arguments.parse();

    if (kind != PageKind::Random && (shapes.empty() || options.toeplitz))
        throw InputError("--kind needs a --shape, and does not go with --toeplitz.");
    if (options.element != Element::Complex128 && (kind == PageKind::OneA || options.toeplitz))
        throw InputError("--type goes neither with --kind one-a nor with --toeplitz.");
    if (shapes.empty() && options.toeplitz)
        shapes = {{512, 512, 1, 10'000}};
    std::vector<BenchCase> batches = shapes.empty() ? standardBenchCases() : std::vector<BenchCase>();
    for (const Shape shape : shapes)
        batches.push_back({shape, kind});
    for (const BenchCase& pages : batches)
        requireFeasible(pages.shape, options.toeplitz);
    std::vector<std::vector<Timing>> timings;
    Json cases = Json::array();
    for (const BenchCase& pages : batches) {
        const Shape shape = pages.shape;
        Json milliseconds = Json::object();
        for (const Timing& timing : timings.emplace_back(benchmark(pages, options, invocation.progress())))
            milliseconds[timing.name] = timing.milliseconds;
        cases.push_back(
            {{"shape", fmt::format("{}x{}x{}x{}", shape.rows, shape.columns, shape.outputs, shape.pages)},
             {"kind", settingName(pages.kind)},
             {"ms", milliseconds}});
    }
    const char* instructions = cpuKernels().back().instructionSet;
    const GpuStatus& gpu = gpuStatus();
    invocation.print({{"cases", cases},
                      {"threads", threadCount()},
                      {"instruction_set", instructions},
                      {"gpu", gpu.usable ? Json(gpu.name) : Json()}},
                     timingTableText(batches, timings) +
                         fmt::format("Threads: {}. Instruction set: {}. GPU: {}.\n", threadCount(),
                                     instructions, gpu.usable ? gpu.name : gpu.reason));
    return ExitStatus::Done;
}

} // namespace

const Command benchCommand{"bench", "Time the solvers beside their peers and a plain read",
                           "bench --shape 60x2x2x60001 --only cpu,eigen", runBench};

} // namespace pagefit
