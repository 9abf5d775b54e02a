#include "compute/platform.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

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

bool standardErrorIsTerminal()
{
    return isatty(STDERR_FILENO) != 0;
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
