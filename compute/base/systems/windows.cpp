#include "compute/base/platform.h"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace pagefit {
namespace {

namespace fs = std::filesystem;

using FileHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Null after a failure. It is in no other program's way.
FileHandle openExisting(const fs::path& path, DWORD access)
{
    HANDLE file = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    return {file == INVALID_HANDLE_VALUE ? nullptr : file, CloseHandle};
}

/// The path that `fill(letters, room)` gives, or an empty one after a failure.
template <class Fill>
std::wstring pathFrom(Fill fill)
{
    constexpr DWORD longestPath = 32768;
    std::wstring text(longestPath, L'\0');
    text.resize(std::min<DWORD>(fill(text.data(), longestPath), longestPath));
    return text;
}

bool isOnShare(const fs::path& path)
{
    return fs::path(path).make_preferred().native().starts_with(LR"(\\)");
}

/// The drive, or the server and the share.
fs::path volumeOf(const fs::path& real)
{
    const std::wstring& text = real.native();
    return isOnShare(real) ? text.substr(0, text.find(L'\\', text.find(L'\\', 2) + 1)) : text.substr(0, 2);
}

/// A program with a window gets no console by itself. Without one, its words go nowhere.
void findConsole()
{
    const bool outputIsLost = _get_osfhandle(_fileno(stdout)) < 0;
    const bool messagesAreLost = _get_osfhandle(_fileno(stderr)) < 0;
    const char* console = AttachConsole(ATTACH_PARENT_PROCESS) != 0 ? "CONOUT$" : "NUL";
    if (outputIsLost)
        std::freopen(console, "w", stdout);
    if (messagesAreLost)
        std::freopen(console, "w", stderr);
}

/// The library is never unloaded, because the threads that it starts outlive a call.
[[gnu::constructor]] void stayLoaded()
{
    HMODULE self = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<const wchar_t*>(&stayLoaded), &self);
}

} // namespace

std::size_t allowedMemory()
{
    MEMORYSTATUSEX machine{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&machine);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
    QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof(job), nullptr);
    const auto limit = [&](DWORD flag, std::size_t bytes) {
        return (job.BasicLimitInformation.LimitFlags & flag) != 0 ? bytes : SIZE_MAX;
    };
    return std::min({machine.ullTotalPhys, limit(JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit),
                     limit(JOB_OBJECT_LIMIT_JOB_MEMORY, job.JobMemoryLimit)});
}

void prepareProcess(void (*cleanUp)())
{
    findConsole();
    // The code page belongs to the console, which outlives the program.
    static const UINT earlierCodePage = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] {
        std::fflush(nullptr);
        SetConsoleOutputCP(earlierCodePage);
    });

    static void (*const cleanUpNow)() = cleanUp;
    const auto end = [](DWORD /*event*/) -> BOOL {
        // The first call holds the writers back. A file cannot be removed until it is closed.
        cleanUpNow();
        constexpr int mostDescriptors = 8192;
        for (int descriptor = 3; descriptor < mostDescriptors; ++descriptor)
            if (descriptor != _fileno(stdout) && descriptor != _fileno(stderr))
                _close(descriptor);
        cleanUpNow();
        SetConsoleOutputCP(earlierCodePage);
        // An ordinary exit would run destructors under the threads that still work.
        return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
    };
    SetConsoleCtrlHandler(end, TRUE);
}

void preferHugePages(void* /*memory*/, std::size_t /*bytes*/)
{
    // They take a privilege that users lack.
}

bool flushToDisk(const fs::path& path)
{
    const int file = _wopen(path.c_str(), _O_WRONLY | _O_BINARY | _O_NOINHERIT);
    if (file < 0)
        return false;
    const bool flushed = _commit(file) == 0;
    _close(file);
    return flushed;
}

bool standardErrorIsTerminal()
{
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

bool hasDisplay()
{
    return true;
}

const char* screenForReports()
{
    return "windows";
}

long processId()
{
    return static_cast<long>(GetCurrentProcessId());
}

void aroundForks(void (* /*before*/)(), void (* /*after*/)()) {}

void setEnvironment(const char* name, const std::string& value)
{
    _putenv_s(name, value.c_str());
}

fs::path absolutePath(const fs::path& path)
{
    return pathFrom(
        [&](wchar_t* text, DWORD room) { return GetFullPathNameW(path.c_str(), room, text, nullptr); });
}

fs::path realPath(const fs::path& path, std::error_code& error)
{
    error.clear();
    fs::path full = absolutePath(path);
    const FileHandle file = openExisting(full, 0);
    if (!file)
        return full.has_filename() && full != volumeOf(full)
                   ? realPath(full.parent_path(), error) / full.filename()
                   : full;
    const std::wstring real = pathFrom([&](wchar_t* text, DWORD room) {
        return GetFinalPathNameByHandleW(file.get(), text, room, VOLUME_NAME_DOS);
    });
    if (real.starts_with(LR"(\\?\UNC\)"))
        return L'\\' + real.substr(7);
    return real.starts_with(LR"(\\?\)") ? fs::path(real.substr(4)) : full;
}

fs::path wayFrom(const fs::path& folder, const fs::path& path)
{
    return _wcsicmp(volumeOf(folder).c_str(), volumeOf(path).c_str()) == 0
               ? path.relative_path().lexically_proximate(folder.relative_path())
               : path;
}

fs::path endOfWay(const fs::path& folder, const fs::path& way)
{
    return absolutePath(isOnShare(way) ? way : folder / way);
}

bool isHeldOpen(const fs::path& file)
{
    return !openExisting(file, DELETE) && GetLastError() == ERROR_SHARING_VIOLATION;
}

void renameFile(const fs::path& from, const fs::path& to)
{
    constexpr DWORD pauseMilliseconds = 50;
    for (DWORD waited = 0; waited < 1000; waited += pauseMilliseconds) {
        std::error_code error;
        fs::rename(from, to, error);
        if (!error)
            return;
        Sleep(pauseMilliseconds);
    }
    fs::rename(from, to);
}

void* openSharedLibrary(const std::string& name)
{
    // Never from the current folder, which holds data from anywhere. NVIDIA's toolkit puts its own on the
    // PATH.
    const fs::path file(name);
    if (HMODULE library = LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS))
        return library;
    const wchar_t* folders = _wgetenv(L"PATH");
    const std::wstring found = pathFrom([&](wchar_t* text, DWORD room) {
        return folders == nullptr ? 0 : SearchPathW(folders, file.c_str(), nullptr, room, text, nullptr);
    });
    return found.empty() ? nullptr : LoadLibraryExW(found.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
}

void* findSymbol(void* library, const char* name)
{
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

} // namespace pagefit

// libstdc++ would destroy thread_local objects under a lock of the thread library, and take the loader's
// there. Any other thread that exits takes the two in the opposite order. MinGW's own way needs only one.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int __mingw_cxa_thread_atexit(void (*destroy)(void*), void* object, void* module);

extern "C" int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* module) noexcept
{
    return __mingw_cxa_thread_atexit(destroy, object, module);
}
// NOLINTEND(readability-identifier-naming)
