#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// The only calls that differ between operating systems.
namespace pagefit {

/// What this process may take: the machine's memory, or less under a limit of its own or of its container.
[[nodiscard]] std::size_t allowedMemory();

/// For a program's main(). On Ctrl-C, a hang-up or a request to end, `cleanUp` runs on a thread of its own,
/// and the signal then takes its course.
void prepareProcess(void (*cleanUp)());

/// Asks for large memory pages, which fill several times faster. Only a hint.
void preferHugePages(void* memory, std::size_t bytes);

/// Waits until a closed file has reached the disk. False after a failure, with its cause in errno.
[[nodiscard]] bool flushToDisk(const std::string& path);

/// Whether progress written to standard error reaches a person.
[[nodiscard]] bool standardErrorIsTerminal();

[[nodiscard]] long processId();

/// Loads a shared library for the rest of the run. Returns null where it is missing.
[[nodiscard]] void* openSharedLibrary(const std::string& name);
[[nodiscard]] void* findSymbol(void* library, const char* name);

} // namespace pagefit
