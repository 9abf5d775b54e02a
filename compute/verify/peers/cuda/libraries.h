#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <memory>
#include <string>
#include <string_view>

/// cuBLAS and cuSOLVER are loaded on first use, so that pagefit starts on a machine without them.
namespace pagefit {

class CudaLibrary {
public:
    CudaLibrary(std::string_view stem, int version);

    /// Why the library cannot be used, as a clause; empty where it can.
    [[nodiscard]] const std::string& missing() const { return m_missing; }

protected:
    [[nodiscard]] void* find(const char* symbol);

private:
    std::string m_file;
    void* m_library;
    std::string m_missing;
};

#define PAGEFIT_IMPORT(member, symbol)                                                                       \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                                         \
    decltype(&(symbol)) member = reinterpret_cast<decltype(&(symbol))>(find(#symbol))

struct Cublas : CudaLibrary {
    Cublas() : CudaLibrary("cublas", CUBLAS_VER_MAJOR) {}

    PAGEFIT_IMPORT(create, cublasCreate_v2);
    PAGEFIT_IMPORT(destroy, cublasDestroy_v2);
    PAGEFIT_IMPORT(statusText, cublasGetStatusString);
    PAGEFIT_IMPORT(dgelsBatched, cublasDgelsBatched);
    PAGEFIT_IMPORT(zgelsBatched, cublasZgelsBatched);
    PAGEFIT_IMPORT(zgemmStridedBatched, cublasZgemmStridedBatched);
    PAGEFIT_IMPORT(sscal, cublasSscal_v2);
    PAGEFIT_IMPORT(dscal, cublasDscal_v2);
    PAGEFIT_IMPORT(saxpy, cublasSaxpy_v2);
    PAGEFIT_IMPORT(daxpy, cublasDaxpy_v2);
};

struct Cusolver : CudaLibrary {
    Cusolver() : CudaLibrary("cusolver", CUSOLVER_VER_MAJOR) {}

    PAGEFIT_IMPORT(create, cusolverDnCreate);
    PAGEFIT_IMPORT(destroy, cusolverDnDestroy);
    PAGEFIT_IMPORT(zpotrfBatched, cusolverDnZpotrfBatched);
    PAGEFIT_IMPORT(zpotrsBatched, cusolverDnZpotrsBatched);
    PAGEFIT_IMPORT(createJacobiSettings, cusolverDnCreateGesvdjInfo);
    PAGEFIT_IMPORT(destroyJacobiSettings, cusolverDnDestroyGesvdjInfo);
    PAGEFIT_IMPORT(zgesvdjBatchedSize, cusolverDnZgesvdjBatched_bufferSize);
    PAGEFIT_IMPORT(zgesvdjBatched, cusolverDnZgesvdjBatched);
    PAGEFIT_IMPORT(zgesvdaBatchedSize, cusolverDnZgesvdaStridedBatched_bufferSize);
    PAGEFIT_IMPORT(zgesvdaBatched, cusolverDnZgesvdaStridedBatched);
};

#undef PAGEFIT_IMPORT

/// These throw where the library is missing.
[[nodiscard]] const Cublas& cublas();
[[nodiscard]] const Cusolver& cusolver();

using CublasHandle = std::shared_ptr<cublasContext>;
using CusolverHandle = std::shared_ptr<cusolverDnContext>;
[[nodiscard]] CublasHandle openCublas();
[[nodiscard]] CusolverHandle openCusolver();

/// `action` completes "cuBLAS could not ...".
void checkCublas(cublasStatus_t status, std::string_view action);
void checkCusolver(cusolverStatus_t status, std::string_view action);

} // namespace pagefit
