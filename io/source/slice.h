#pragma once

#include "io/source/source.h"

namespace pagefit {

struct SliceAxis {
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t stride = 0; ///< between neighbours in the target
};

/// A box of an array's elements, and where they go.
struct Slice {
    std::vector<SliceAxis> axes; ///< one for each of ArrayInfo::shape
    Complex* target = nullptr;   ///< the place of the box's first element
    /// Hears of each number of elements copied, from any thread, and may throw to stop the copy.
    std::function<void(std::size_t)> copied = [](std::size_t /*elements*/) {};
};

/// Lists what belongs to each axis of an array with the slowest axis first.
template <class T>
[[nodiscard]] std::vector<T> inStorageOrder(const ArrayInfo& info, const std::vector<T>& perAxis)
{
    return info.columnMajor ? std::vector<T>(perAxis.rbegin(), perAxis.rend()) : perAxis;
}

/// All of an array that is stored with the slowest axis first.
[[nodiscard]] std::vector<SliceAxis> wholeAxes(const std::vector<std::size_t>& shape);

struct CopyAxis {
    std::size_t count = 0;
    std::size_t fromStride = 0;
    std::size_t toStride = 0;
};

void copyBox(const Complex* from, Complex* to, std::vector<CopyAxis> axes);

} // namespace pagefit
