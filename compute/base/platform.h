#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

/// The only calls that differ between operating systems. systems/ has a file for each.
namespace pagefit {

/// What this process may take: the machine's memory, or less under a limit of its own or of its container.
[[nodiscard]] std::size_t allowedMemory();

/// For a program's main(). On Ctrl-C, a hang-up or a request to end, `cleanUp` runs on a thread of its own,
/// and the signal then takes its course.
void prepareProcess(void (*cleanUp)());

/// Asks for large memory pages, which fill several times faster. Only a hint.
void preferHugePages(void* memory, std::size_t bytes);

/// Waits until a closed file has reached the disk. False after a failure, with its cause in errno.
[[nodiscard]] bool flushToDisk(const std::filesystem::path& path);

/// Whether progress written to standard error reaches a person.
[[nodiscard]] bool standardErrorIsTerminal();

/// Whether a window can open.
[[nodiscard]] bool hasDisplay();

/// Qt's name for a screen that has fonts, and needs no display.
[[nodiscard]] const char* screenForReports();

[[nodiscard]] long processId();

/// Has every fork call `before`, and then `after` in both processes.
void aroundForks(void (*before)(), void (*after)());

void setEnvironment(const char* name, const std::string& value);

// On Windows, std::filesystem takes a share such as \\server\data for a folder of the current drive. These
// four stand in for the calls that would.

[[nodiscard]] std::filesystem::path absolutePath(const std::filesystem::path& path);

/// Absolute, and with links followed as far as the path exists.
[[nodiscard]] std::filesystem::path realPath(const std::filesystem::path& path, std::error_code& error);

/// The way to a path from a folder, both real. It is the path itself where there is none, as between drives.
[[nodiscard]] std::filesystem::path wayFrom(const std::filesystem::path& folder,
                                            const std::filesystem::path& path);

/// Where such a way leads.
[[nodiscard]] std::filesystem::path endOfWay(const std::filesystem::path& folder,
                                             const std::filesystem::path& way);

/// Whether a program holds the file so that it cannot be replaced, as a spreadsheet does on Windows.
[[nodiscard]] bool isHeldOpen(const std::filesystem::path& file);

/// std::filesystem::rename, but on Windows it waits a second for a virus scanner that holds a new file.
void renameFile(const std::filesystem::path& from, const std::filesystem::path& to);

/// Loads a shared library for the rest of the run. Returns null where it is missing.
[[nodiscard]] void* openSharedLibrary(const std::string& name);
[[nodiscard]] void* findSymbol(void* library, const char* name);

} // namespace pagefit
