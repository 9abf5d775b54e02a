#include "tests/support/system.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace pagefit {

const bool onWindows = false;

std::vector<int> waysToInterrupt()
{
    return {SIGINT, SIGTERM, SIGHUP};
}

void allowInterruption(QProcess& process, int way)
{
    // A run in the background inherits signals that are ignored.
    process.setChildProcessModifier([way] { std::signal(way, SIG_DFL); });
}

void interrupt(QProcess& process, int way)
{
    kill(static_cast<pid_t>(process.processId()), way);
}

std::optional<bool> inForkedProcess(const std::function<bool()>& work)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(work() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

} // namespace pagefit
