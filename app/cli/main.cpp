#include "app/cli/command.h"
#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "io/analysis/settings.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iostream>

namespace pagefit {
namespace {

constexpr std::array commands{
    &solveCommand,   &modelCommand,    &seriesCommand,  &diffCommand,     &infoCommand,  &auditCommand,
    &compareCommand, &generateCommand, &solversCommand, &selftestCommand, &benchCommand,
};

std::string overviewText()
{
    std::vector<std::vector<std::string>> rows;
    rows.reserve(commands.size());
    for (const Command* command : commands)
        rows.push_back({"", command->name, command->job});
    return "Checked least-squares fits of many small complex pages\n"
           "Usage: pagefit-cli COMMAND [OPTIONS]\n\nCommands:\n" +
           tableText(rows) +
           "\nEach command has --help and --json.\n"
           "Exit status: 0 done, 1 failed, 2 input refused, 3 written but a check failed.\n\n"
           "Example:\n  pagefit-cli generate bearing --out bearing.mat\n  pagefit-cli " +
           solveCommand.example + '\n';
}

std::string unknownCommandMessage(const std::string& word)
{
    if (word.empty())
        return "Name a command.\n\n" + overviewText();
    const bool fileName = word.find('.') != std::string::npos;
    return "'" + word + "' is not a command." +
           (fileName ? " To fit a file, put 'solve' before its name." : "") + " See pagefit-cli --help.";
}

ExitStatus runCommand(std::vector<std::string> words)
{
    if (words.size() > 1 && words[0] == "help")
        words = {words[1], "--help"};
    const std::string name = words.empty() ? "" : words.front();
    if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
        std::cout << (name == "--version" ? std::string("pagefit ") + version + '\n' : overviewText());
        return ExitStatus::Done;
    }
    // For pagefit.m, where it has no MEX file to ask.
    if (name == "--value-kinds") {
        std::cout << valueKindsText();
        return ExitStatus::Done;
    }
    const auto* found = std::ranges::find(commands, name, &Command::name);
    if (found == commands.end())
        throw InputError(unknownCommandMessage(name));
    const Command& command = **found;
    Invocation invocation(name, command.job, command.example, {words.begin() + 1, words.end()});
    return command.run(invocation);
}

} // namespace
} // namespace pagefit

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): runMain catches them
{
    const std::vector<std::string> words(argv + 1, argv + argc);
    return pagefit::runMain(
        "pagefit-cli", [&] { return pagefit::runCommand(words); },
        [&](const char* message) {
            if (std::ranges::count(words, "--json") > 0)
                std::cout << pagefit::jsonText({{"error", message}});
        });
}
