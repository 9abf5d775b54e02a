#pragma once

#include "app/options/arguments.h"
#include "app/options/program.h"
#include "compute/base/stopwatch.h"
#include "io/analysis/json.h"
#include "io/results/contents/summary.h"

#include <mutex>

namespace pagefit {

/// One run of a command. The command declares its options, calls arguments.parse(), works, and prints.
class Invocation {
public:
    Invocation(const std::string& name, const std::string& job, const std::string& example,
               std::vector<std::string> words);
    ~Invocation() { eraseProgress(); }

    /// One line on standard error that rewrites itself, where that is a terminal.
    [[nodiscard]] Progress progress();

    /// Prints the JSON where --json was given, and otherwise the text.
    void print(const Json& json, const std::string& text);

    Arguments arguments; ///< has --help, --version and --json already

private:
    void showProgress(std::string_view stage, double fraction);
    void eraseProgress();

    bool m_json = false;
    std::mutex m_mutex;
    Stopwatch m_clock;
    double m_nextSeconds = 0.3; ///< quick work shows nothing
    std::size_t m_width = 0;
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
extern const Command seriesCommand;
extern const Command diffCommand;
extern const Command infoCommand;
extern const Command auditCommand;
extern const Command compareCommand;
extern const Command selftestCommand;
extern const Command generateCommand;
extern const Command solversCommand;
extern const Command benchCommand;

} // namespace pagefit
