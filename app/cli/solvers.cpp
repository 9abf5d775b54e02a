#include "compute/verify/solvers.h"
#include "app/cli/command.h"
#include "app/options/analysis_options.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

ExitStatus runSolvers(Invocation& invocation)
{
    addDeviceOption(invocation.arguments);
    invocation.arguments.parse();
    Json solvers = Json::array();
    std::vector<std::vector<std::string>> rows{{"name", "runs here", "what it is"}};
    std::string reasons;
    const auto add = [&](const std::string& name, const std::string& description, const std::string& reason) {
        solvers.push_back({{"name", name},
                           {"available", reason.empty()},
                           {"reason", reason},
                           {"description", description}});
        rows.push_back({name, reason.empty() ? "yes" : "no", description});
        if (reasons.find(reason) == std::string::npos)
            reasons += "Some cannot run here: " + reason + ".\n";
    };
    add("auto", "gpu or cpu, whichever is sooner done", "");
    for (const SolverEntry& entry : solverTable())
        add(std::string(entry.name), std::string(entry.description), entry.unavailable());
    const std::string card = gpuStatus().name;
    const std::vector<std::string> cards = gpuNames();
    for (std::size_t number = 0; number < cards.size() && cards.size() > 1; ++number)
        reasons += "--device " + std::to_string(number) + ": " + cards[number] + '\n';
    invocation.print({{"solvers", solvers}, {"gpu", card.empty() ? Json() : Json(card)}, {"cards", cards}},
                     tableText(rows) + (card.empty() ? "" : "GPU: " + card + '\n') + reasons);
    return ExitStatus::Done;
}

} // namespace

const Command solversCommand{"solvers", "List the solvers, and say which can run here", "solvers",
                             runSolvers};

} // namespace pagefit
