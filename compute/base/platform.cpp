#include "compute/base/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <stdexcept>

namespace pagefit {

std::size_t physicalMemory()
{
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

void preferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes)
{
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

bool flushToDisk(const std::string& path)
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

std::optional<std::string> decodeText(std::string_view stored, const char* encoding)
{
    std::string text(3 * stored.size(), '\0');
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw std::runtime_error(std::string("This system cannot decode ") + encoding + " text.");
    char* from = const_cast<char*>(stored.data());
    char* to = text.data();
    std::size_t unread = stored.size();
    std::size_t room = text.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread != 0)
        return std::nullopt;
    text.resize(text.size() - room);
    return text;
}

long processId()
{
    return getpid();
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
