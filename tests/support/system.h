#pragma once

#include <QProcess>

#include <functional>
#include <optional>
#include <vector>

/// What tests do differently on each operating system. systems/ has a file for each.
namespace pagefit {

extern const bool onWindows;

/// Ctrl-C and its like.
[[nodiscard]] std::vector<int> waysToInterrupt();
/// Before the process starts.
void allowInterruption(QProcess& process, int way);
void interrupt(QProcess& process, int way);

/// What `work` gives in a forked process, or nothing where there is no fork.
[[nodiscard]] std::optional<bool> inForkedProcess(const std::function<bool()>& work);

} // namespace pagefit

#define PAGEFIT_SKIP_ON_WINDOWS(reason)                                                                      \
    if (::pagefit::onWindows)                                                                                \
    QSKIP(reason)
