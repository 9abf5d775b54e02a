#pragma once

#include "app/options/exit_status.h"

#include <filesystem>
#include <optional>

/// What the window does for --report and --out, with nobody clicking.
namespace pagefit {

class Document;
class JobRunner;
class MainWindow;

struct UnattendedRun {
    std::optional<std::filesystem::path> reportFolder;
    std::vector<std::filesystem::path> outputs;
};

/// Calls `open`, which starts the fit, waits for it, writes all files or none, and prints the summary.
[[nodiscard]] ExitStatus runUnattended(MainWindow& window, const std::function<void()>& open,
                                       const UnattendedRun& run);

/// Writes the first finished fit, in a window that stays open.
void writeOnceSolved(Document& document, JobRunner& writer,
                     const std::vector<std::filesystem::path>& outputs);

} // namespace pagefit
