#pragma once

#include <memory>
#include <span>
#include <vector>

namespace pagefit {

/// Values that no longer change, and that live as long as anybody holds them.
template <class T>
class Shared : public std::span<const T> {
public:
    Shared() = default;
    Shared(std::span<const T> values, std::shared_ptr<const void> owner)
        : std::span<const T>(values), m_owner(std::move(owner))
    {
    }
    template <class Allocator>
    Shared(std::vector<T, Allocator> values)
    {
        const auto kept = std::make_shared<const std::vector<T, Allocator>>(std::move(values));
        *this = {*kept, kept};
    }

private:
    std::shared_ptr<const void> m_owner;
};

} // namespace pagefit
