#include "compute/verify/peers/cuda/libraries.h"

#include "compute/base/platform.h"
#include "compute/verify/peers/peers.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

template <class Library>
const Library& loadedLibrary()
{
    static const Library library;
    return library;
}

template <class Library>
const Library& usableLibrary()
{
    const auto& library = loadedLibrary<Library>();
    if (!library.missing().empty())
        throw std::runtime_error("The solver cannot run: " + library.missing() + ".");
    return library;
}

} // namespace

CudaLibrary::CudaLibrary(std::string_view stem, int version)
    : m_file(fmt::format("lib{}.so.{}", stem, version)), m_library(openSharedLibrary(m_file))
{
    // NVIDIA's installer does not always tell the loader about its folder.
    if (m_library == nullptr)
        m_library = openSharedLibrary("/usr/local/cuda/lib64/" + m_file);
    if (m_library == nullptr)
        m_missing = m_file + " is not installed, or not on the library path";
}

void* CudaLibrary::find(const char* symbol)
{
    void* address = m_library == nullptr ? nullptr : findSymbol(m_library, symbol);
    if (address == nullptr && m_missing.empty())
        m_missing = fmt::format("{} has no {}", m_file, symbol);
    return address;
}

std::string cublasMissing()
{
    return loadedLibrary<Cublas>().missing();
}

std::string cusolverMissing()
{
    const std::string reason = cublasMissing();
    return reason.empty() ? loadedLibrary<Cusolver>().missing() : reason;
}

const Cublas& cublas()
{
    return usableLibrary<Cublas>();
}

const Cusolver& cusolver()
{
    return usableLibrary<Cusolver>();
}

CublasHandle openCublas()
{
    cublasHandle_t handle = nullptr;
    checkCublas(cublas().create(&handle), "start");
    return {handle, cublas().destroy};
}

CusolverHandle openCusolver()
{
    cusolverDnHandle_t handle = nullptr;
    checkCusolver(cusolver().create(&handle), "start");
    return {handle, cusolver().destroy};
}

void checkCublas(cublasStatus_t status, std::string_view action)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(
            fmt::format("cuBLAS could not {}: {}.", action, cublas().statusText(status)));
}

void checkCusolver(cusolverStatus_t status, std::string_view action)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        throw std::runtime_error(
            fmt::format("cuSOLVER could not {}: status {}.", action, static_cast<int>(status)));
}

} // namespace pagefit
