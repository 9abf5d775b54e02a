#pragma once

#include "compute/solve/cuda/card.h"

#include <array>
#include <mutex>
#include <span>

namespace pagefit {

/// Moves data between ordinary host memory and the card at the speed of the bus. All cores copy it through a
/// small ring of pinned buffers, which is quicker than the driver's own copy, and than pinning the data.
class Transfers {
public:
    static constexpr std::size_t slotBytes = std::size_t{8} << 20;

    struct Copy {
        void* target = nullptr;
        const void* source = nullptr;
        std::size_t bytes = 0;
    };

    explicit Transfers(Card& card);

    /// The sources are free again on return. Work queued on `user` from then on sees the data.
    void upload(std::span<const Copy> copies, CUstream user);
    /// Waits for the work queued on `user`, and returns when the data have arrived.
    void download(std::span<const Copy> copies, CUstream user);

private:
    struct Slot {
        std::byte* memory = nullptr;
        CUevent done = nullptr;
    };

    Slot& freeSlot();

    Card& m_card;
    std::mutex m_mutex;
    CUstream m_stream = nullptr;
    std::array<Slot, 3> m_slots;
    std::size_t m_turn = 0;
};

template <class T>
[[nodiscard]] Transfers::Copy copyOf(T* target, const T* source, std::size_t count)
{
    return {target, source, count * sizeof(T)};
}

} // namespace pagefit
