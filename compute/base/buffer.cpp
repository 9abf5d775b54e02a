#include "compute/base/buffer.h"

#include "compute/base/platform.h"

#include <algorithm>
#include <mutex>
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

/// Released blocks, for the next call on the same shape. The allocator has a heap for each thread, so what a
/// worker asks for would mostly be fresh from the system, and take longer to map than to fill.
class SpareBlocks {
public:
    [[nodiscard]] static bool suit(std::size_t bytes)
    {
        return bytes >= leastBytes && bytes <= mostBytes / 4;
    }

    /// Never destroyed, since a thread may still work while the process exits.
    [[nodiscard]] static SpareBlocks& all()
    {
        static auto* const spares = new SpareBlocks;
        return *spares;
    }

    /// Null where there is none of this size.
    [[nodiscard]] void* take(std::size_t bytes)
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::find_if(m_blocks.rbegin(), m_blocks.rend(),
                                        [bytes](Block block) { return block.bytes == bytes; });
        if (found == m_blocks.rend())
            return nullptr;
        void* const memory = found->memory;
        m_blocks.erase(std::next(found).base());
        m_bytes -= bytes;
        return memory;
    }

    void keep(void* memory, std::size_t bytes)
    {
        const std::scoped_lock lock(m_mutex);
        auto oldest = m_blocks.begin();
        for (m_bytes += bytes; m_bytes > mostBytes; m_bytes -= oldest++->bytes)
            ::operator delete(oldest->memory, alignmentFor(oldest->bytes));
        m_blocks.erase(m_blocks.begin(), oldest);
        m_blocks.push_back({memory, bytes});
    }

private:
    struct Block {
        void* memory;
        std::size_t bytes;
    };

    /// From this size on, the allocator may give a block back to the system.
    static constexpr std::size_t leastBytes = std::size_t{128} << 10;
    /// What the passes of one call take beside its data, and half of what the C library keeps for one thread.
    static constexpr std::size_t mostBytes = std::size_t{32} << 20;

    SpareBlocks() { m_blocks.reserve(mostBytes / leastBytes); }

    /// A child would inherit the lock as it is.
    static const bool forksWait;

    std::mutex m_mutex;
    std::vector<Block> m_blocks; ///< oldest first
    std::size_t m_bytes = 0;
};

const bool SpareBlocks::forksWait = [] {
    aroundForks([] { all().m_mutex.lock(); }, [] { all().m_mutex.unlock(); });
    return true;
}();

} // namespace

void* allocateBuffer(std::size_t bytes)
{
    if (void* spare = SpareBlocks::suit(bytes) ? SpareBlocks::all().take(bytes) : nullptr)
        return spare;
    void* memory = ::operator new(bytes, alignmentFor(bytes));
    if (bytes >= hugePageBytes)
        preferHugePages(memory, bytes);
    return memory;
}

void releaseBuffer(void* memory, std::size_t bytes) noexcept
{
    if (SpareBlocks::suit(bytes))
        SpareBlocks::all().keep(memory, bytes);
    else
        ::operator delete(memory, alignmentFor(bytes));
}

} // namespace pagefit
