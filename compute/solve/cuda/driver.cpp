#include "compute/solve/cuda/driver.h"

#include "compute/base/platform.h"

namespace pagefit {

CudaLibrary::CudaLibrary(const std::vector<std::string>& files) : m_file(files.front())
{
    for (const std::string& file : files)
        m_library = m_library != nullptr ? m_library : openSharedLibrary(file);
    if (m_library == nullptr)
        m_missing = m_file + " is not installed, or not on the library path";
}

void* CudaLibrary::find(const char* symbol)
{
    void* address = m_library == nullptr ? nullptr : findSymbol(m_library, symbol);
    if (address == nullptr && m_missing.empty())
        m_missing = m_file + " has no " + symbol;
    return address;
}

std::string CudaDriver::describe(CUresult status) const
{
    const char* text = nullptr;
    errorText(status, &text);
    return text != nullptr ? text : "error " + std::to_string(status);
}

const CudaDriver& cudaDriver()
{
    // Never destroyed, because a start in the background may outlive main().
    static const auto* const driver = new CudaDriver();
    return *driver;
}

} // namespace pagefit
