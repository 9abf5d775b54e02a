#include "io/source/slice.h"

#include "compute/base/parallel.h"
#include "compute/pages/narrow_pages.h"

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// A piece of this many elements stays in the cache between its reading and its rearranging.
constexpr std::size_t slicePieceElements = 16384;

/// NaN in a part that is kept stays NaN.
template <class Value, class Stored>
bool survives(Value given, Stored kept)
{
    const auto same = [](double before, double after) { return !std::islessgreater(before, after); };
    if constexpr (std::is_same_v<Stored, Complex> || std::is_same_v<Stored, Value>)
        return true;
    else if constexpr (std::is_floating_point_v<Stored>)
        return same(std::real(given), kept) && std::imag(given) == 0;
    else
        return same(std::real(given), kept.real()) && same(std::imag(given), kept.imag());
}

template <class Value, class Stored>
void copyPlane(const Value* from, Stored* to, CopyAxis lines, CopyAxis line)
{
    // A chunk of an HDF5 file may hold a few values of each page. No processor foresees such far jumps.
    constexpr std::size_t linesAhead = 16;
    for (std::size_t index = 0; index < lines.count; ++index) {
        if (index + linesAhead < lines.count)
            __builtin_prefetch(to + (index + linesAhead) * lines.toStride, 1);
        for (std::size_t i = 0; i < line.count; ++i) {
            const Value given = from[index * lines.fromStride + i * line.fromStride];
            const auto kept = narrowed<Stored>(given);
            to[index * lines.toStride + i * line.toStride] = kept;
            if (!survives(given, kept)) [[unlikely]]
                throw TargetTooNarrow();
        }
    }
}

template <class Value, class Stored>
void copyAlong(const Value* from, Stored* to, std::span<const CopyAxis> axes)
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
        m_array.info.complex || isComplex(m_slice.target.element) ? copyAs<Complex>(begin, end)
                                                                  : copyAs<double>(begin, end);
    }

private:
    template <class Value>
    void copyAs(std::size_t begin, std::size_t end) const
    {
        Buffer<Value> scratch(slicePieceElements);
        for (std::size_t piece = begin; piece < end; ++piece)
            copyPiece<Value>(piece, scratch);
    }

    template <class Value>
    void copyPiece(std::size_t piece, std::span<Value> scratch) const
    {
        const std::size_t start = piece % m_perLine * m_length;
        std::size_t first = (m_axes[m_cut].first + start) * m_whole[m_cut].stride;
        SliceTarget target = m_slice.target + start * m_axes[m_cut].stride;
        for (std::size_t line = piece / m_perLine, axis = m_cut; axis-- > 0; line /= m_axes[axis].count) {
            const std::size_t index = line % m_axes[axis].count;
            first += (m_axes[axis].first + index) * m_whole[axis].stride;
            target = target + index * m_axes[axis].stride;
        }
        std::vector<CopyAxis> box;
        for (std::size_t axis = m_cut; axis < m_axes.size(); ++axis)
            box.push_back({m_axes[axis].count, m_whole[axis].stride, m_axes[axis].stride});
        box.front().count = std::min(m_length, box.front().count - start);
        const std::size_t elements = box.front().count * m_whole[m_cut].stride;

        const auto same = [](CopyAxis axis) { return axis.count == 1 || axis.fromStride == axis.toStride; };
        const Element asRead = std::is_same_v<Value, Complex> ? Element::Complex128 : Element::Float64;
        if (target.element == asRead && std::all_of(box.begin(), box.end(), same)) {
            readValues(m_array, first, std::span(static_cast<Value*>(target.place), elements));
        } else {
            readValues(m_array, first, scratch.first(elements));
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

template <class Value>
void copyBox(const Value* from, SliceTarget to, std::vector<CopyAxis> axes)
{
    std::erase_if(axes, [](CopyAxis axis) { return axis.count == 1; });
    // Writing in order is faster than reading in order.
    std::sort(axes.begin(), axes.end(), [](CopyAxis x, CopyAxis y) { return x.toStride > y.toStride; });
    while (axes.size() < 2)
        axes.insert(axes.begin(), {1, 0, 0});
    withElement(to.element,
                [&]<class Stored>(Stored) { copyAlong(from, static_cast<Stored*>(to.place), axes); });
}

template void copyBox(const Complex*, SliceTarget, std::vector<CopyAxis>);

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
