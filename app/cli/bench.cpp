#include "compute/verify/bench.h"
#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "compute/base/build_info.h"
#include "compute/base/parallel.h"
#include "compute/solve/gpu.h"
#include "io/analysis/values.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {
namespace {

/// A line for each name, and a column for each shape.
std::string timingTableText(const std::vector<Shape>& shapes, const std::vector<std::vector<Timing>>& timings)
{
    std::vector<std::vector<std::string>> rows{{"ms"}};
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        rows.front().push_back(shapeText(shapes[index]));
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
    arguments.flag("--toeplitz", "Time the solvers of Toeplitz pages", options.toeplitz);
    addThreadsOption(arguments);
    arguments.parse();

    if (shapes.empty())
        shapes = options.toeplitz ? std::vector<Shape>{{512, 512, 1, 10'000}} : standardBenchShapes();
    for (const Shape shape : shapes)
        requireFeasible(shape, options.toeplitz);
    std::vector<std::vector<Timing>> timings;
    Json cases = Json::array();
    for (const Shape shape : shapes) {
        Json milliseconds = Json::object();
        for (const Timing& timing : timings.emplace_back(benchmark(shape, options, invocation.progress())))
            milliseconds[timing.name] = timing.milliseconds;
        cases.push_back(
            {{"shape", fmt::format("{}x{}x{}x{}", shape.rows, shape.columns, shape.outputs, shape.pages)},
             {"ms", milliseconds}});
    }
    const GpuStatus& gpu = gpuStatus();
    invocation.print({{"cases", cases},
                      {"threads", threadCount()},
                      {"instruction_set", instructionSet},
                      {"gpu", gpu.usable ? Json(gpu.name) : Json()}},
                     timingTableText(shapes, timings) +
                         fmt::format("Threads: {}. Instruction set: {}. GPU: {}.\n", threadCount(),
                                     instructionSet, gpu.usable ? gpu.name : gpu.reason));
    return ExitStatus::Done;
}

} // namespace

const Command benchCommand{"bench", "Time the solvers beside their peers and a plain read",
                           "bench --shape 60x2x2x60001 --only cpu,eigen", runBench};

} // namespace pagefit
