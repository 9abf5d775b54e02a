#pragma once

#include "compute/pages/pages.h"

#include <array>

namespace pagefit {

/// Takes pages of complex doubles into smaller types, a block at a time.
class NarrowPages {
public:
    /// The elements are those of A and of B.
    NarrowPages(Shape shape, std::array<Element, 2> elements);

    /// Stores whole pages from `first` on, and tells whether every value stayed what it was.
    bool store(std::size_t first, std::span<const Complex> a, std::span<const Complex> b);

    /// In place of their own `a` and `b`.
    void handTo(Pages& pages) const;

private:
    std::shared_ptr<std::array<Buffer<std::byte>, 2>> m_memory =
        std::make_shared<std::array<Buffer<std::byte>, 2>>();
    PageView m_view;
};

} // namespace pagefit
