#pragma once

#include "app/cli/terminal_progress.h"
#include "app/options/arguments.h"
#include "app/options/program.h"
#include "io/analysis/json.h"
#include "io/results/contents/summary.h"

namespace pagefit {

/// One run of a command. The command declares its options, calls arguments.parse(), works, and prints.
class Invocation {
public:
    Invocation(const std::string& name, const std::string& job, const std::string& example,
               std::vector<std::string> words);

    /// Shown on a terminal, once the work has taken a moment.
    [[nodiscard]] Progress progress() { return m_progress.listen(); }

    /// Prints the JSON where --json was given, and otherwise the text.
    void print(const Json& json, const std::string& text);

    Arguments arguments; ///< has --help, --version and --json already

private:
    bool m_json = false;
    TerminalProgress m_progress;
};

struct Command {
    const char* name;
    const char* job;
    const char* example; ///< the words after "pagefit-cli"
    ExitStatus (*run)(Invocation& invocation);
};

/// Each is defined in the file of its name, and listed in main.cpp.
extern const Command solveCommand;
extern const Command modelCommand;
extern const Command diffCommand;
extern const Command infoCommand;
extern const Command auditCommand;
extern const Command compareCommand;
extern const Command selftestCommand;
extern const Command generateCommand;
extern const Command solversCommand;
extern const Command benchCommand;

} // namespace pagefit
