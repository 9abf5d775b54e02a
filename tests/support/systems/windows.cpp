#include "tests/support/system.h"

#include <windows.h>

namespace pagefit {

const bool onWindows = true;

std::vector<int> waysToInterrupt()
{
    return {CTRL_C_EVENT};
}

void allowInterruption(QProcess& /*process*/, int /*way*/)
{
    // Ctrl-C reaches every process of a console, so the test takes one of its own, and lets the key pass.
    FreeConsole();
    AllocConsole();
    SetConsoleCtrlHandler(nullptr, FALSE);
    SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return TRUE; }, TRUE);
}

void interrupt(QProcess& /*process*/, int way)
{
    GenerateConsoleCtrlEvent(way, 0);
}

std::optional<bool> inForkedProcess(const std::function<bool()>& /*work*/)
{
    return std::nullopt;
}

} // namespace pagefit
