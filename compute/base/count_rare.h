#pragma once

#include <cstring>
#include <iterator>

namespace pagefit {

/// How often a value occurs among flags of one byte each. Where it is rare, memchr passes over many at once.
template <class Flags, class Flag>
[[nodiscard]] std::size_t countRare(const Flags& flags, Flag wanted)
{
    static_assert(sizeof(*std::data(flags)) == 1);
    const auto* next = reinterpret_cast<const char*>(std::data(flags));
    const char* const end = next + std::size(flags);
    std::size_t count = 0;
    for (; next != end; ++next, ++count)
        if ((next = static_cast<const char*>(std::memchr(next, static_cast<int>(wanted), end - next))) ==
            nullptr)
            break;
    return count;
}

} // namespace pagefit
