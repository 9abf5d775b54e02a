#pragma once

#include <cstring>
#include <iterator>

namespace pagefit {

/// Visits the places of a value among flags of one byte each. Where it is rare, memchr passes over many at
/// once.
template <class Flags, class Flag, class Visit>
void forEachRare(const Flags& flags, Flag wanted, Visit visit)
{
    static_assert(sizeof(*std::data(flags)) == 1);
    const auto* const first = reinterpret_cast<const char*>(std::data(flags));
    const char* const end = first + std::size(flags);
    for (const char* next = first; next != end; ++next) {
        next = static_cast<const char*>(std::memchr(next, static_cast<int>(wanted), end - next));
        if (next == nullptr)
            return;
        visit(static_cast<std::size_t>(next - first));
    }
}

/// As quick, for the usual value.
template <class Flags, class Flag>
[[nodiscard]] bool allAre(const Flags& flags, Flag usual)
{
    static_assert(sizeof(*std::data(flags)) == 1);
    const auto* const first = std::data(flags);
    return std::empty(flags) || (*first == usual && std::memcmp(first, first + 1, std::size(flags) - 1) == 0);
}

template <class Flags, class Flag>
[[nodiscard]] std::size_t countRare(const Flags& flags, Flag wanted)
{
    std::size_t count = 0;
    forEachRare(flags, wanted, [&](std::size_t /*place*/) { ++count; });
    return count;
}

} // namespace pagefit
