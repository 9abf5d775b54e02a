#include "io/source/slice.h"

#include "compute/base/parallel.h"

#include <algorithm>

namespace pagefit {
namespace {

/// A piece of this many elements stays in the cache between its reading and its rearranging.
constexpr std::size_t slicePieceElements = 16384;

void copyPlane(const Complex* from, Complex* to, CopyAxis lines, CopyAxis line)
{
    // A chunk of an HDF5 file may hold a few values of each page. No processor foresees such far jumps.
    constexpr std::size_t linesAhead = 16;
    for (std::size_t index = 0; index < lines.count; ++index) {
        if (index + linesAhead < lines.count)
            __builtin_prefetch(to + (index + linesAhead) * lines.toStride, 1);
        for (std::size_t i = 0; i < line.count; ++i)
            to[index * lines.toStride + i * line.toStride] =
                from[index * lines.fromStride + i * line.fromStride];
    }
}

void copyAlong(const Complex* from, Complex* to, std::span<const CopyAxis> axes)
{
    const CopyAxis axis = axes.front();
    if (axes.size() == 2) {
        copyPlane(from, to, axis, axes.back());
        return;
    }
    for (std::size_t i = 0; i < axis.count; ++i)
        copyAlong(from + i * axis.fromStride, to + i * axis.toStride, axes.subspan(1));
}

/// Cuts a slice into boxes that each lie in one stretch of storage. A box has one index of each axis before
/// the cut axis, a range of the cut axis, and all of each axis after it.
class SlicePieces {
public:
    SlicePieces(const Array& array, const Slice& slice)
        : m_array(array), m_slice(slice), m_whole(wholeAxes(inStorageOrder(array.info, array.info.shape))),
          m_axes(inStorageOrder(array.info, slice.axes))
    {
        if (m_whole.empty())
            m_whole = m_axes = {{0, 1, 1}};
        m_cut = m_whole.size() - 1;
        while (m_cut > 0 && m_axes[m_cut].count == m_whole[m_cut].count &&
               m_whole[m_cut - 1].stride <= slicePieceElements)
            --m_cut;
        m_length = slicePieceElements / m_whole[m_cut].stride;
        m_perLine = (m_axes[m_cut].count + m_length - 1) / m_length;
    }

    [[nodiscard]] std::size_t count() const
    {
        std::size_t pieces = m_perLine;
        for (std::size_t axis = 0; axis < m_cut; ++axis)
            pieces *= m_axes[axis].count;
        return pieces;
    }

    void copy(std::size_t begin, std::size_t end) const
    {
        Buffer<Complex> scratch(slicePieceElements);
        for (std::size_t piece = begin; piece < end; ++piece)
            copyPiece(piece, scratch);
    }

private:
    void copyPiece(std::size_t piece, std::span<Complex> scratch) const
    {
        const std::size_t start = piece % m_perLine * m_length;
        std::size_t first = (m_axes[m_cut].first + start) * m_whole[m_cut].stride;
        Complex* target = m_slice.target + start * m_axes[m_cut].stride;
        for (std::size_t line = piece / m_perLine, axis = m_cut; axis-- > 0; line /= m_axes[axis].count) {
            const std::size_t index = line % m_axes[axis].count;
            first += (m_axes[axis].first + index) * m_whole[axis].stride;
            target += index * m_axes[axis].stride;
        }
        std::vector<CopyAxis> box;
        for (std::size_t axis = m_cut; axis < m_axes.size(); ++axis)
            box.push_back({m_axes[axis].count, m_whole[axis].stride, m_axes[axis].stride});
        box.front().count = std::min(m_length, box.front().count - start);
        const std::size_t elements = box.front().count * m_whole[m_cut].stride;

        const auto same = [](CopyAxis axis) { return axis.count == 1 || axis.fromStride == axis.toStride; };
        if (std::all_of(box.begin(), box.end(), same)) {
            m_array.read(first, {target, elements});
        } else {
            m_array.read(first, scratch.first(elements));
            copyBox(scratch.data(), target, std::move(box));
        }
        m_slice.copied(elements);
    }

    const Array& m_array;
    const Slice& m_slice;
    std::vector<SliceAxis> m_whole;
    std::vector<SliceAxis> m_axes;
    std::size_t m_cut = 0;
    std::size_t m_length = 0;  ///< of a piece, along the cut axis
    std::size_t m_perLine = 0; ///< pieces along the cut axis
};

} // namespace

std::vector<SliceAxis> wholeAxes(const std::vector<std::size_t>& shape)
{
    std::vector<SliceAxis> axes(shape.size());
    for (std::size_t axis = shape.size(), stride = 1; axis-- > 0; stride *= shape[axis])
        axes[axis] = {0, shape[axis], stride};
    return axes;
}

void copyBox(const Complex* from, Complex* to, std::vector<CopyAxis> axes)
{
    std::erase_if(axes, [](CopyAxis axis) { return axis.count == 1; });
    // Writing in order is faster than reading in order.
    std::sort(axes.begin(), axes.end(), [](CopyAxis x, CopyAxis y) { return x.toStride > y.toStride; });
    while (axes.size() < 2)
        axes.insert(axes.begin(), {1, 0, 0});
    copyAlong(from, to, axes);
}

void Array::copySlice(const Slice& slice) const
{
    if (info.size() == 0)
        return;
    const SlicePieces pieces(*this, slice);
    // The first piece may unpack the whole array. Other threads have better things to do than wait for it.
    const std::size_t alone = readsInOrder() ? pieces.count() : std::min<std::size_t>(pieces.count(), 1);
    pieces.copy(0, alone);
    constexpr std::size_t piecesPerHugePage = 8;
    parallelFor(pieces.count() - alone, piecesPerHugePage,
                [&](std::size_t begin, std::size_t end) { pieces.copy(alone + begin, alone + end); });
}

} // namespace pagefit
