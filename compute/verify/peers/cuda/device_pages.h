#pragma once

#include "compute/pages/shape.h"
#include "compute/solve/cuda/device.h"
#include "compute/verify/peers/cuda/libraries.h"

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

    LibraryShape() = default;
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

    void upload(const void* host)
    {
        checkCuda(cudaMemcpy(data(), host, values.bytes(), cudaMemcpyHostToDevice), "upload pages");
    }

    /// The first `count` rows of every column.
    void downloadTop(void* host, int count) const
    {
        checkCuda(cudaMemcpy2D(host, count * sizeof(T), data(), rows * sizeof(T), count * sizeof(T),
                               static_cast<std::size_t>(columns) * pages, cudaMemcpyDeviceToHost),
                  "download answers");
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

[[nodiscard]] DeviceArray<int> clearedCodes(int pages);

} // namespace pagefit
