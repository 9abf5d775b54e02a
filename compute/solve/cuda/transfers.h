#pragma once

#include "compute/solve/cuda/device.h"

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

    /// Made at first use, and never destroyed: at exit the CUDA runtime may already be gone.
    static Transfers& instance();

    /// The sources are free again on return. Work queued on `user` from then on sees the data.
    void upload(std::span<const Copy> copies, cudaStream_t user);
    /// Waits for the work queued on `user`, and returns when the data have arrived.
    void download(std::span<const Copy> copies, cudaStream_t user);

private:
    struct Slot {
        std::byte* memory = nullptr;
        cudaEvent_t done = nullptr;
    };

    Transfers();
    Slot& freeSlot();

    std::mutex m_mutex;
    cudaStream_t m_stream = nullptr;
    std::array<Slot, 3> m_slots;
    std::size_t m_turn = 0;
};

} // namespace pagefit
