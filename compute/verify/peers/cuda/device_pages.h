#pragma once

#include "compute/solve/cuda/device_array.h"
#include "compute/verify/peers/cuda/libraries.h"
#include "compute/verify/peers/sliced_peer.h"

#include <span>
#include <vector>

/// What the cuBLAS and cuSOLVER peers share.
namespace pagefit {

/// A shape as the libraries take it.
struct LibraryShape {
    int m = 0;
    int n = 0;
    int k = 0;
    int pages = 0;

    explicit LibraryShape(Shape shape)
        : m(static_cast<int>(shape.rows)), n(static_cast<int>(shape.columns)),
          k(static_cast<int>(shape.outputs)), pages(static_cast<int>(shape.pages))
    {
    }
};

/// Column-major matrices of one size on the GPU, back to back.
template <class T>
struct DevicePages {
    int rows = 0;
    int columns = 0;
    int pages = 0;
    DeviceArray<T> values;

    DevicePages() = default;
    DevicePages(int rowCount, int columnCount, int pageCount)
        : rows(rowCount), columns(columnCount), pages(pageCount), values(stride() * pageCount)
    {
    }

    [[nodiscard]] long long stride() const { return static_cast<long long>(rows) * columns; }
    [[nodiscard]] T* data() const { return values.data(); }

    void upload(const void* host) { values.upload(host, values.size()); }

    /// The first `count` rows of every column.
    void downloadTop(void* host, int count) const
    {
        const CUDA_MEMCPY2D copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                 .srcDevice = addressOf(data()),
                                 .srcPitch = rows * sizeof(T),
                                 .dstMemoryType = CU_MEMORYTYPE_HOST,
                                 .dstHost = host,
                                 .dstPitch = count * sizeof(T),
                                 .WidthInBytes = count * sizeof(T),
                                 .Height = static_cast<std::size_t>(columns) * pages};
        Card::chosen().call("download answers", cudaDriver().copy2d, &copy);
    }

    /// For each of the first `columnCount` columns, its address on every page.
    [[nodiscard]] DeviceArray<T*> addresses(int columnCount = 1) const
    {
        std::vector<T*> host;
        for (long long column = 0; column < columnCount; ++column)
            for (int page = 0; page < pages; ++page)
                host.push_back(data() + page * stride() + column * rows);
        DeviceArray<T*> device(host.size());
        device.upload(host.data(), host.size());
        return device;
    }
};

using ComplexPages = DevicePages<cuDoubleComplex>;

/// product = left · right, or leftᴴ · right, on every page. `left` may have columns to spare.
void multiplyPages(const CublasHandle& handle, cublasOperation_t onLeft, const ComplexPages& left,
                   const ComplexPages& right, ComplexPages& product);

/// Puts NaN in the X of each page whose code is not 0.
void voidRefusedPages(const DeviceArray<int>& codes, std::span<Complex> x);

template <class Slice, class Handles>
[[nodiscard]] std::unique_ptr<Peer> slicedOnGpu(const Handles& handles)
{
    return slicedPeer({[handles] { return std::make_unique<Slice>(handles); }, Slice::bytesPerPage,
                       [] { return Card::chosen().freeBytes(); }});
}

[[nodiscard]] DeviceArray<int> clearedCodes(int pages);

} // namespace pagefit
