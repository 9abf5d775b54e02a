#include "app/cli/response_job.h"
#include "compute/base/wording.h"
#include "compute/response/differences.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

ExitStatus runDiff(Invocation& invocation)
{
    AnalysisOptions options(invocation.arguments);
    options.offerApply();
    invocation.arguments.parse();
    if (options.files().size() != 2)
        throw InputError(
            "Name two responses. Each is one file: a result, a measurement or a saved analysis.");
    const ResponseJob first = loadResponse(options.requestFor({options.files()[0]}), invocation.progress());
    const ResponseJob second = loadResponse(options.requestFor({options.files()[1]}), invocation.progress());
    const std::vector<Difference> differences = differencesBetween(first.response, second.response);

    Json list = Json::array();
    std::vector<std::vector<std::string>> rows{
        {"Input", "Output", "From (Hz)", "To (Hz)", "Clearest at (Hz)", "By", "In radii"}};
    for (const auto& [input, output, band, hertz, radii, share] : differences) {
        list.push_back({{"input", input + 1},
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
    std::string text = first.text + '\n' + second.text + '\n';
    if (first.response.radius.empty() || second.response.radius.empty())
        text += "One of the two has no error bands, and counts as exact.\n";
    text += differences.empty() ? "The two agree within their bands, on the frequencies that they share.\n"
                                : "The two differ by more than their bands allow:\n" + tableText(rows);
    invocation.print({{"differences", list}, {"first", first.json}, {"second", second.json}}, text);
    return std::max(first.status, second.status);
}

} // namespace

const Command diffCommand{"diff", "Show where two responses differ by more than their bands allow",
                          "diff march.npz april.npz", runDiff};

} // namespace pagefit
