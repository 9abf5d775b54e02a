#include "compute/verify/peers/cuda/libraries.h"

#include "compute/solve/cuda/card.h"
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
    Card::chosen().makeCurrent();
    return library;
}

} // namespace

std::vector<std::string> toolkitFiles(std::string_view stem, int version)
{
    const std::string file = fmt::format("lib{}.so.{}", stem, version);
    // NVIDIA's installer does not always tell the loader about its folder.
    return {file, "/usr/local/cuda/lib64/" + file, fmt::format("{}64_{}.dll", stem, version)};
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
