#include "compute/solve/cuda/transfers.h"

#include "compute/base/lanes.h"
#include "compute/base/parallel.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace pagefit {
namespace {

/// A part of a copy, and its place in a slot.
struct SlotPiece {
    std::byte* target;
    const std::byte* source;
    std::size_t offset;
    std::size_t bytes;
};

using SlotLoad = std::vector<SlotPiece>;

std::vector<SlotLoad> packIntoSlots(std::span<const Transfers::Copy> copies)
{
    std::vector<SlotLoad> loads;
    std::size_t used = Transfers::slotBytes;
    for (const Transfers::Copy& copy : copies)
        for (std::size_t done = 0; done < copy.bytes;) {
            if (used >= Transfers::slotBytes) {
                loads.emplace_back();
                used = 0;
            }
            const std::size_t bytes = std::min(copy.bytes - done, Transfers::slotBytes - used);
            loads.back().push_back({static_cast<std::byte*>(copy.target) + done,
                                    static_cast<const std::byte*>(copy.source) + done, used, bytes});
            used += (bytes + 255) / 256 * 256;
            done += bytes;
        }
    return loads;
}

/// Only the card reads a slot, so the stores bypass the cache, which spares memory a read of each line. The
/// target must be aligned to a vector.
void copyPastCache(std::byte* target, const std::byte* source, std::size_t bytes)
{
    const simd::ScalableTag<std::uint8_t> tag;
    std::size_t done = 0;
    for (; done + simd::Lanes(tag) <= bytes; done += simd::Lanes(tag))
        simd::Stream(simd::LoadU(tag, reinterpret_cast<const std::uint8_t*>(source + done)), tag,
                     reinterpret_cast<std::uint8_t*>(target + done));
    std::memcpy(target + done, source + done, bytes - done);
    hwy::FlushStream();
}

enum class Toward { Slot, Host };

void copyOnAllCores(const SlotLoad& load, std::byte* slot, Toward toward)
{
    parallelFor(load.back().offset + load.back().bytes, std::size_t{128} << 10,
                [&](std::size_t begin, std::size_t end) {
                    for (const SlotPiece& piece : load) {
                        const std::size_t from = std::max(begin, piece.offset);
                        const std::size_t to = std::min(end, piece.offset + piece.bytes);
                        if (from < to && toward == Toward::Slot)
                            copyPastCache(slot + from, piece.source + (from - piece.offset), to - from);
                        else if (from < to)
                            std::memcpy(piece.target + (from - piece.offset), slot + from, to - from);
                    }
                });
}

} // namespace

Transfers::Transfers()
{
    checkCuda(cudaStreamCreateWithFlags(&m_stream, cudaStreamNonBlocking), "create a stream");
    for (Slot& slot : m_slots) {
        void* memory = nullptr;
        checkCuda(cudaMallocHost(&memory, slotBytes), "pin memory");
        slot.memory = static_cast<std::byte*>(memory);
        checkCuda(cudaEventCreateWithFlags(&slot.done, cudaEventDisableTiming), "create an event");
    }
}

Transfers& Transfers::instance()
{
    static auto* const transfers = new Transfers();
    return *transfers;
}

Transfers::Slot& Transfers::freeSlot()
{
    Slot& slot = m_slots[m_turn++ % m_slots.size()];
    checkCuda(cudaEventSynchronize(slot.done), "finish a transfer");
    return slot;
}

void Transfers::upload(std::span<const Copy> copies, cudaStream_t user)
{
    const std::scoped_lock lock(m_mutex);
    for (const SlotLoad& load : packIntoSlots(copies)) {
        const Slot& slot = freeSlot();
        copyOnAllCores(load, slot.memory, Toward::Slot);
        for (const SlotPiece& piece : load)
            checkCuda(cudaMemcpyAsync(piece.target, slot.memory + piece.offset, piece.bytes,
                                      cudaMemcpyHostToDevice, m_stream),
                      "upload data");
        checkCuda(cudaEventRecord(slot.done, m_stream), "record an event");
        checkCuda(cudaStreamWaitEvent(user, slot.done, 0), "wait for an upload");
    }
}

void Transfers::download(std::span<const Copy> copies, cudaStream_t user)
{
    checkCuda(cudaStreamSynchronize(user), "run a kernel");
    const std::scoped_lock lock(m_mutex);
    const std::vector<SlotLoad> loads = packIntoSlots(copies);
    // Each load crosses the bus while the one before it is unpacked.
    const Slot* arriving = nullptr;
    for (std::size_t index = 0; index <= loads.size(); ++index) {
        const Slot* previous = arriving;
        if (index < loads.size()) {
            arriving = &freeSlot();
            for (const SlotPiece& piece : loads[index])
                checkCuda(cudaMemcpyAsync(arriving->memory + piece.offset, piece.source, piece.bytes,
                                          cudaMemcpyDeviceToHost, m_stream),
                          "download results");
            checkCuda(cudaEventRecord(arriving->done, m_stream), "record an event");
        }
        if (previous != nullptr) {
            checkCuda(cudaEventSynchronize(previous->done), "download results");
            copyOnAllCores(loads[index - 1], previous->memory, Toward::Host);
        }
    }
}

} // namespace pagefit
