#pragma once

#include <cuda.h>

#include <string>
#include <vector>

/// NVIDIA's libraries are loaded on first use, so that pagefit starts on a machine without them.
namespace pagefit {

class CudaLibrary {
public:
    /// Takes the first of these files that loads.
    explicit CudaLibrary(const std::vector<std::string>& files);

    /// Why the library cannot be used, as a clause; empty where it can.
    [[nodiscard]] const std::string& missing() const { return m_missing; }
    [[nodiscard]] bool isInstalled() const { return m_library != nullptr; }

protected:
    [[nodiscard]] void* find(const char* symbol);

private:
    std::string m_file;
    void* m_library = nullptr;
    std::string m_missing;
};

// NVIDIA's headers turn a name into that of its current version, so it is expanded before it is quoted.
#define PAGEFIT_QUOTED(symbol) #symbol
#define PAGEFIT_IMPORT(member, symbol)                                                                       \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                                         \
    decltype(&(symbol)) member = reinterpret_cast<decltype(&(symbol))>(find(PAGEFIT_QUOTED(symbol)))

struct CudaDriver : CudaLibrary {
    CudaDriver() : CudaLibrary({"libcuda.so.1", "nvcuda.dll"}) {}

    PAGEFIT_IMPORT(init, cuInit);
    PAGEFIT_IMPORT(version, cuDriverGetVersion);
    PAGEFIT_IMPORT(errorText, cuGetErrorString);
    PAGEFIT_IMPORT(deviceCount, cuDeviceGetCount);
    PAGEFIT_IMPORT(device, cuDeviceGet);
    PAGEFIT_IMPORT(deviceName, cuDeviceGetName);
    PAGEFIT_IMPORT(deviceAttribute, cuDeviceGetAttribute);
    PAGEFIT_IMPORT(retainContext, cuDevicePrimaryCtxRetain);
    PAGEFIT_IMPORT(pushContext, cuCtxPushCurrent);
    PAGEFIT_IMPORT(popContext, cuCtxPopCurrent);
    PAGEFIT_IMPORT(setContext, cuCtxSetCurrent);
    PAGEFIT_IMPORT(contextId, cuCtxGetId);
    PAGEFIT_IMPORT(streamId, cuStreamGetId);
    PAGEFIT_IMPORT(swapCaptureMode, cuThreadExchangeStreamCaptureMode);
    PAGEFIT_IMPORT(loadModule, cuModuleLoadData);
    PAGEFIT_IMPORT(findFunction, cuModuleGetFunction);
    PAGEFIT_IMPORT(functionAttribute, cuFuncGetAttribute);
    PAGEFIT_IMPORT(setFunctionAttribute, cuFuncSetAttribute);
    PAGEFIT_IMPORT(launch, cuLaunchKernel);
    PAGEFIT_IMPORT(launchTogether, cuLaunchCooperativeKernel);
    PAGEFIT_IMPORT(isCapturing, cuStreamIsCapturing);
    PAGEFIT_IMPORT(totalMemory, cuDeviceTotalMem);
    PAGEFIT_IMPORT(memoryInfo, cuMemGetInfo);
    PAGEFIT_IMPORT(allocate, cuMemAlloc);
    PAGEFIT_IMPORT(release, cuMemFree);
    PAGEFIT_IMPORT(allocatePinned, cuMemHostAlloc);
    PAGEFIT_IMPORT(pointerAttribute, cuPointerGetAttribute);
    PAGEFIT_IMPORT(clear, cuMemsetD8Async);
    PAGEFIT_IMPORT(upload, cuMemcpyHtoDAsync);
    PAGEFIT_IMPORT(download, cuMemcpyDtoHAsync);
    PAGEFIT_IMPORT(copy2d, cuMemcpy2DUnaligned);
    PAGEFIT_IMPORT(createStream, cuStreamCreate);
    PAGEFIT_IMPORT(destroyStream, cuStreamDestroy);
    PAGEFIT_IMPORT(waitForStream, cuStreamSynchronize);
    PAGEFIT_IMPORT(streamWaitsFor, cuStreamWaitEvent);
    PAGEFIT_IMPORT(createEvent, cuEventCreate);
    PAGEFIT_IMPORT(recordEvent, cuEventRecord);
    PAGEFIT_IMPORT(waitForEvent, cuEventSynchronize);

    [[nodiscard]] std::string describe(CUresult status) const;
};

[[nodiscard]] const CudaDriver& cudaDriver();

[[nodiscard]] inline CUdeviceptr addressOf(const void* onCard)
{
    return reinterpret_cast<CUdeviceptr>(onCard);
}

} // namespace pagefit
