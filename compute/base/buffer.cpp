#include "compute/base/buffer.h"

#include "compute/base/platform.h"

#include <new>

namespace pagefit {
namespace {

constexpr std::size_t hugePageBytes = std::size_t{2} << 20;
constexpr std::size_t cacheLineBytes = 64;

std::align_val_t alignmentFor(std::size_t bytes)
{
    // Less than a vector of lanes is never loaded as one, and aligning takes longer than allocating.
    if (bytes < 32)
        return std::align_val_t{alignof(std::max_align_t)};
    return std::align_val_t{bytes >= hugePageBytes ? hugePageBytes : cacheLineBytes};
}

} // namespace

void* allocateBuffer(std::size_t bytes)
{
    void* memory = ::operator new(bytes, alignmentFor(bytes));
    if (bytes >= hugePageBytes)
        preferHugePages(memory, bytes);
    return memory;
}

void releaseBuffer(void* memory, std::size_t bytes) noexcept
{
    ::operator delete(memory, alignmentFor(bytes));
}

} // namespace pagefit
