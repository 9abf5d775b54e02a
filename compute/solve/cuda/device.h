#pragma once

#include "compute/solve/gpu.h"

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace pagefit {

/// `action` completes "CUDA could not ...".
inline void checkCuda(cudaError_t status, std::string_view action)
{
    if (status == cudaSuccess)
        return;
    // Otherwise the next launch would report this error as its own.
    static_cast<void>(cudaGetLastError());
    throw GpuError("CUDA could not " + std::string(action) + ": " + cudaGetErrorString(status) + ".");
}

/// Unset memory on the GPU.
template <class T>
class DeviceArray {
public:
    DeviceArray() = default;
    explicit DeviceArray(std::size_t count) : m_size(count)
    {
        void* memory = nullptr;
        checkCuda(cudaMalloc(&memory, bytes()), "allocate " + std::to_string(bytes()) + " bytes");
        m_memory.reset(static_cast<T*>(memory));
    }

    [[nodiscard]] T* data() const { return m_memory.get(); }
    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] std::size_t bytes() const { return bytesOf(m_size); }

    void upload(const T* values, std::size_t count)
    {
        checkCuda(cudaMemcpy(data(), values, bytesOf(count), cudaMemcpyHostToDevice), "upload data");
    }
    void download(T* values, std::size_t count) const
    {
        checkCuda(cudaMemcpy(values, data(), bytesOf(count), cudaMemcpyDeviceToHost), "download results");
    }

private:
    // NOLINTNEXTLINE(bugprone-sizeof-expression): batched libraries take arrays of pointers.
    static std::size_t bytesOf(std::size_t count) { return count * sizeof(T); }

    struct Free {
        // The status is dropped because a destructor has nobody to tell.
        void operator()(T* memory) const noexcept { cudaFree(memory); }
    };

    std::unique_ptr<T, Free> m_memory;
    std::size_t m_size = 0;
};

} // namespace pagefit
