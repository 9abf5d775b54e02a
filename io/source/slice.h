#pragma once

#include "io/source/source.h"

namespace pagefit {

struct SliceAxis {
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t stride = 0; ///< between neighbours in the target
};

/// The place of a number in memory of any type that pages can have.
struct SliceTarget {
    void* place = nullptr;
    Element element = Element::Complex128;

    SliceTarget() = default;
    SliceTarget(Complex* first) : place(first) {} // NOLINT(google-explicit-constructor)
    SliceTarget(void* first, Element type) : place(first), element(type) {}

    [[nodiscard]] SliceTarget operator+(std::size_t elements) const
    {
        return {static_cast<std::byte*>(place) + elements * bytesOf(element), element};
    }
};

/// Ends a copy whose target cannot hold a value exactly, as after a scale in the file.
struct TargetTooNarrow : std::exception {};

/// A box of an array's elements, and where they go.
struct Slice {
    std::vector<SliceAxis> axes; ///< one for each of ArrayInfo::shape
    SliceTarget target;          ///< the place of the box's first element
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

template <class Value>
void copyBox(const Value* from, SliceTarget to, std::vector<CopyAxis> axes);

} // namespace pagefit
