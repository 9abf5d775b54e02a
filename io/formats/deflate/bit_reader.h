#pragma once

#include "io/formats/elements.h"

namespace pagefit {

/// Takes bits from memory, lowest first. It checks no bounds: refill() reads eight bytes from `next` on.
struct BitReader {
    static constexpr unsigned refilledBits = 56;

    const std::byte* next = nullptr;
    std::uint64_t bits = 0;
    unsigned count = 0;

    /// Afterwards at least `refilledBits` may be taken.
    void refill()
    {
        bits |= loadScalar<std::uint64_t>(next) << count;
        next += (63 - count) / 8;
        count |= refilledBits;
    }

    [[nodiscard]] unsigned peek(unsigned width) const
    {
        return static_cast<unsigned>(bits & ((std::uint64_t{1} << width) - 1));
    }

    void drop(unsigned width)
    {
        bits >>= width;
        count -= width;
    }

    unsigned take(unsigned width)
    {
        const unsigned value = peek(width);
        drop(width);
        return value;
    }

    /// The first byte of which no bit has been taken.
    [[nodiscard]] const std::byte* nextWholeByte() const { return next - count / 8; }
};

} // namespace pagefit
