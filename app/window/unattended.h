#pragma once

#include "app/options/program.h"

/// What the window does for --report and --out, with nobody clicking.
namespace pagefit {

class MainWindow;

/// Waits for the fit that is under way, writes all files or none, and prints the summary.
[[nodiscard]] ExitStatus runUnattended(MainWindow& window, const std::vector<std::filesystem::path>& outputs,
                                       const std::optional<std::filesystem::path>& reportFolder);

/// Shows the window until the user closes it, and writes its first finished fit to any outputs. Throws if
/// they were not written.
[[nodiscard]] ExitStatus runAttended(MainWindow& window, const std::vector<std::filesystem::path>& outputs);

} // namespace pagefit
