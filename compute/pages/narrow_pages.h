#pragma once

#include "compute/pages/pages.h"

#include <array>

namespace pagefit {

/// As much of a value as a type can hold.
template <class Stored>
[[nodiscard]] Stored narrowed(Complex value)
{
    if constexpr (std::is_floating_point_v<Stored>)
        return static_cast<Stored>(value.real());
    else
        return Stored(value);
}

/// Room for pages in smaller types than complex doubles, laid out as those are.
class NarrowPages {
public:
    /// The elements are those of A and of B. With `oneA`, one matrix serves all pages.
    NarrowPages(Shape shape, std::array<Element, 2> elements, bool oneA = false);

    /// Of A for side 0, and of B for 1.
    [[nodiscard]] std::span<std::byte> memory(std::size_t side) { return m_memory->at(side); }

    /// Rounds all pages, and drops imaginary parts that have no room.
    void store(std::span<const Complex> a, std::span<const Complex> b);

    /// In place of their own `a` and `b`.
    void handTo(Pages& pages) const;

private:
    std::shared_ptr<std::array<Buffer<std::byte>, 2>> m_memory =
        std::make_shared<std::array<Buffer<std::byte>, 2>>();
    PageView m_view;
};

} // namespace pagefit
