#include "compute/base/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace pagefit {
namespace {

/// The least limit of the control group and of those above it, in either version of the interface.
std::size_t containerLimit()
{
    std::size_t least = SIZE_MAX;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);)
        for (std::string group = line.substr(line.rfind(':') + 1) + '/'; !group.empty();) {
            group.erase(std::min(group.rfind('/'), group.size() - 1));
            for (const std::string& file :
                 {group + "/memory.max", "/memory" + group + "/memory.limit_in_bytes"})
                if (std::size_t bytes = 0; std::ifstream("/sys/fs/cgroup" + file) >> bytes)
                    least = std::min(least, bytes);
        }
    return least;
}

std::size_t processLimit()
{
    rlimit addresses{};
    rlimit data{};
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    return std::min(addresses.rlim_cur, data.rlim_cur);
}

} // namespace

std::size_t allowedMemory()
{
    static const std::size_t container = containerLimit();
    const auto pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    // Libraries and stacks count against the limits of a process.
    std::size_t mappedPages = 0;
    std::ifstream("/proc/self/statm") >> mappedPages;
    return std::min({static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * pageBytes, container,
                     processLimit() - std::min(processLimit(), mappedPages * pageBytes)});
}

void prepareProcess(void (*cleanUp)())
{
    // Each thread's heap would take 64 MiB of the limit, used or not.
    if (processLimit() != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
    // The write then fails, and is reported.
    std::signal(SIGXFSZ, SIG_IGN);

    static sem_t signalled;
    static std::atomic<int> caught;
    sem_init(&signalled, 0, 0);
    std::thread([cleanUp] {
        while (sem_wait(&signalled) != 0) {
        }
        cleanUp();
        std::signal(caught, SIG_DFL);
        std::raise(caught);
    }).detach();
    const auto pass = [](int number) {
        caught = number;
        sem_post(&signalled);
    };
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU})
        if (std::signal(number, pass) == SIG_IGN)
            std::signal(number, SIG_IGN);
}

void preferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes)
{
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

bool flushToDisk(const std::filesystem::path& path)
{
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    // EINVAL comes from a file system that has nothing to flush.
    const bool flushed = fsync(file) == 0 || errno == EINVAL;
    close(file);
    return flushed;
}

bool standardErrorIsTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

bool hasDisplay()
{
    const auto isSet = [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr && *value != 0;
    };
    return isSet("DISPLAY") || isSet("WAYLAND_DISPLAY") || isSet("QT_QPA_PLATFORM");
}

const char* screenForReports()
{
    return "offscreen";
}

long processId()
{
    return getpid();
}

void aroundForks(void (*before)(), void (*after)())
{
    pthread_atfork(before, after, after);
}

void setEnvironment(const char* name, const std::string& value)
{
    setenv(name, value.c_str(), 1);
}

std::filesystem::path absolutePath(const std::filesystem::path& path)
{
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored);
}

std::filesystem::path realPath(const std::filesystem::path& path, std::error_code& error)
{
    return std::filesystem::weakly_canonical(absolutePath(path), error);
}

std::filesystem::path wayFrom(const std::filesystem::path& folder, const std::filesystem::path& path)
{
    return path.lexically_proximate(folder);
}

std::filesystem::path endOfWay(const std::filesystem::path& folder, const std::filesystem::path& way)
{
    return (folder / way).lexically_normal();
}

bool isHeldOpen(const std::filesystem::path& /*file*/)
{
    return false;
}

void renameFile(const std::filesystem::path& from, const std::filesystem::path& to)
{
    std::filesystem::rename(from, to);
}

void* openSharedLibrary(const std::string& name)
{
    return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* findSymbol(void* library, const char* name)
{
    return dlsym(library, name);
}

} // namespace pagefit
