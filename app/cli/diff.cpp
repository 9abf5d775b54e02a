#include "app/cli/job.h"
#include "compute/base/wording.h"
#include "compute/response/differences.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

ExitStatus runDiff(Invocation& invocation)
{
    AnalysisOptions options(invocation.arguments, {});
    options.offerApply();
    invocation.arguments.parse();
    if (options.files().size() != 2)
        throw InputError(
            "Name two responses. Each is one file: a result, a measurement or a saved analysis.");
    const Outcome first = openAndRun(options.requestFor({options.files()[0]}), invocation.progress());
    const Outcome second = openAndRun(options.requestFor({options.files()[1]}), invocation.progress());
    first.response.requireFrequencies();
    second.response.requireFrequencies();
    Paired paired = pairWith(first.response, second.response);
    const std::vector<Difference> differences = differencesBetween(first.response, paired);

    Json json{{"differences", Json::array()},
              {"not_compared", Json::array()},
              {"first", summaryJson(first)},
              {"second", summaryJson(second)}};
    std::vector<std::vector<std::string>> rows{
        {"Input", "Output", "From (Hz)", "To (Hz)", "Clearest at (Hz)", "By", "In radii"}};
    for (const auto& [input, output, band, hertz, radii, share] : differences) {
        json["differences"].push_back({{"input", input + 1},
                                       {"output", output + 1},
                                       {"low", band.low},
                                       {"high", band.high},
                                       {"frequency", hertz},
                                       {"share", share},
                                       {"radii", radii}});
        rows.push_back({first.response.inputs[input].name, first.response.outputs[output].name,
                        fmt::format("{:.5g}", band.low), fmt::format("{:.5g}", band.high),
                        fmt::format("{:.5g}", hertz), asPercent(share), fmt::format("{:.1f}", radii)});
    }
    for (const auto& [input, output, reason] : paired.notCompared)
        json["not_compared"].push_back({{"input", input ? Json(*input + 1) : Json()},
                                        {"output", output ? Json(*output + 1) : Json()},
                                        {"reason", reason}});
    const std::string caveats = describeCaveats(first.response, paired);
    invocation.print(
        json,
        summaryText(first) + '\n' + summaryText(second) + '\n' + (caveats.empty() ? "" : caveats + '\n') +
            (!differences.empty() ? "The two differ by more than their bands allow:\n" + tableText(rows)
             : paired.notCompared.empty()
                 ? "The two agree within their bands, on the frequencies that they share.\n"
                 : "The other entries agree within their bands, on the frequencies that they share.\n"));
    return std::max(exitStatusOf(first), exitStatusOf(second));
}

} // namespace

const Command diffCommand{"diff", "Show where two responses differ by more than their bands allow",
                          "diff march.npz april.npz", runDiff};

} // namespace pagefit
