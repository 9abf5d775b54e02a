#include "app/c/result.h"
#include "compute/base/parallel.h"

namespace pagefit {
namespace {

/// Copies an array of a result to C's order, in pieces that are worth a thread.
class CopyToOrderOfC {
public:
    CopyToOrderOfC(const View& view, void* target)
        : m_source(view.data), m_target(static_cast<std::byte*>(target)), m_elementBytes(bytesOf(view.type))
    {
        // Only the last two axes can be out of order, and then they are those of a column-major matrix.
        if (view.shape.size() >= 2 && view.strides.end()[-2] > 0 &&
            view.strides.end()[-2] < view.strides.back() && view.shape.back() > 1) {
            m_rows = view.shape.end()[-2];
            m_columns = view.shape.back();
        }
        m_bytes = elementsIn(view.shape) * m_elementBytes;
        const std::size_t matrixBytes = m_rows * m_columns * m_elementBytes;
        m_pieceBytes = (pieceBytes / matrixBytes + 1) * matrixBytes;
    }

    static constexpr std::size_t pieceBytes = std::size_t{1} << 17;

    [[nodiscard]] std::size_t bytes() const { return m_bytes; }
    [[nodiscard]] std::size_t pieces() const { return (m_bytes + m_pieceBytes - 1) / m_pieceBytes; }

    void run(std::size_t piece) const
    {
        const std::size_t begin = piece * m_pieceBytes;
        const std::size_t end = std::min(begin + m_pieceBytes, m_bytes);
        if (m_columns == 1)
            std::memcpy(m_target + begin, m_source + begin, end - begin);
        else if (m_elementBytes == sizeof(Complex))
            turn(begin, end, std::integral_constant<std::size_t, sizeof(Complex)>());
        else if (m_elementBytes == sizeof(double))
            turn(begin, end, std::integral_constant<std::size_t, sizeof(double)>());
        else
            turn(begin, end, m_elementBytes);
    }

private:
    template <class Size>
    void turn(std::size_t begin, std::size_t end, Size size) const
    {
        // Stores of bytes could change the members, for all that the compiler knows.
        const std::size_t rows = m_rows;
        const std::size_t columns = m_columns;
        const std::byte* const last = m_source + end;
        std::byte* next = m_target + begin;
        for (const std::byte* matrix = m_source + begin; matrix < last; matrix += rows * columns * size)
            for (std::size_t row = 0; row < rows; ++row)
                for (std::size_t column = 0; column < columns; ++column, next += size)
                    std::memcpy(next, matrix + (column * rows + row) * size, size);
    }

    const std::byte* m_source;
    std::byte* m_target;
    std::size_t m_elementBytes;
    std::size_t m_rows = 1;
    std::size_t m_columns = 1;
    std::size_t m_bytes = 0;
    std::size_t m_pieceBytes = 0;
};

} // namespace

void copyInOrderOfC(const View& view, void* target)
{
    const CopyToOrderOfC copy(view, target);
    parallelFor(copy.pieces(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t piece = begin; piece < end; ++piece)
            copy.run(piece);
    });
}

void copyAllInOrderOfC(const Result& result, void* const* targets)
{
    std::vector<std::pair<CopyToOrderOfC, std::size_t>> pieces;
    std::size_t bytes = 0;
    for (const Result::Entry& entry : result.entries)
        if (void* const target = *targets++) {
            const CopyToOrderOfC copy(entry.view, target);
            bytes += copy.bytes();
            for (std::size_t piece = 0; piece < copy.pieces(); ++piece)
                pieces.emplace_back(copy, piece);
        }
    parallelFor(pieces.size(), bytes < CopyToOrderOfC::pieceBytes ? pieces.size() : 1,
                [&](std::size_t begin, std::size_t end) {
                    for (std::size_t index = begin; index < end; ++index)
                        pieces[index].first.run(pieces[index].second);
                });
}

} // namespace pagefit
