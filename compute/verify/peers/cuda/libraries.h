#pragma once

#include "compute/solve/cuda/driver.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <memory>
#include <string>
#include <string_view>

/// cuBLAS and cuSOLVER are loaded on first use, so that pagefit starts on a machine without them.
namespace pagefit {

[[nodiscard]] std::vector<std::string> toolkitFiles(std::string_view stem, int version);

struct Cublas : CudaLibrary {
    Cublas() : CudaLibrary(toolkitFiles("cublas", CUBLAS_VER_MAJOR)) {}

    PAGEFIT_IMPORT(create, cublasCreate_v2);
    PAGEFIT_IMPORT(destroy, cublasDestroy_v2);
    PAGEFIT_IMPORT(statusText, cublasGetStatusString);
    PAGEFIT_IMPORT(dgelsBatched, cublasDgelsBatched);
    PAGEFIT_IMPORT(zgelsBatched, cublasZgelsBatched);
    PAGEFIT_IMPORT(zgetrfBatched, cublasZgetrfBatched);
    PAGEFIT_IMPORT(zgetrsBatched, cublasZgetrsBatched);
    PAGEFIT_IMPORT(zgemmStridedBatched, cublasZgemmStridedBatched);
    PAGEFIT_IMPORT(sscal, cublasSscal_v2);
    PAGEFIT_IMPORT(dscal, cublasDscal_v2);
    PAGEFIT_IMPORT(saxpy, cublasSaxpy_v2);
    PAGEFIT_IMPORT(daxpy, cublasDaxpy_v2);
};

struct Cusolver : CudaLibrary {
    Cusolver() : CudaLibrary(toolkitFiles("cusolver", CUSOLVER_VER_MAJOR)) {}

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

/// These throw where the library is missing, and make the best card the thread's current one.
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
