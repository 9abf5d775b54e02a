#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace pagefit {

[[nodiscard]] void* allocateBuffer(std::size_t bytes);
void releaseBuffer(void* memory, std::size_t bytes) noexcept;

template <class T>
struct BufferAllocator {
    using value_type = T;

    BufferAllocator() = default;
    template <class U>
    explicit BufferAllocator(const BufferAllocator<U>& /*other*/)
    {
    }

    [[nodiscard]] T* allocate(std::size_t count)
    {
        return static_cast<T*>(allocateBuffer(count * sizeof(T)));
    }
    void deallocate(T* memory, std::size_t count) noexcept { releaseBuffer(memory, count * sizeof(T)); }
    void construct(T* /*element*/) noexcept { static_assert(std::is_trivially_copyable_v<T>); }
    bool operator==(const BufferAllocator&) const = default;
};

/// A vector for bulk numbers. Sizing it without a value leaves the elements UNSET, so that the threads that
/// fill it are the first to touch it.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

} // namespace pagefit
