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

Transfers::Transfers(Card& card) : m_card(card)
{
    card.call("create a stream", cudaDriver().createStream, &m_stream, CU_STREAM_NON_BLOCKING);
    for (Slot& slot : m_slots) {
        void* memory = nullptr;
        card.call("pin memory", cudaDriver().allocatePinned, &memory, slotBytes, 0U);
        slot.memory = static_cast<std::byte*>(memory);
        card.call("create an event", cudaDriver().createEvent, &slot.done, CU_EVENT_DISABLE_TIMING);
    }
}

Transfers::Slot& Transfers::freeSlot()
{
    Slot& slot = m_slots[m_turn++ % m_slots.size()];
    m_card.call("finish a transfer", cudaDriver().waitForEvent, slot.done);
    return slot;
}

void Transfers::upload(std::span<const Copy> copies, CUstream user)
{
    const std::scoped_lock lock(m_mutex);
    for (const SlotLoad& load : packIntoSlots(copies)) {
        const Slot& slot = freeSlot();
        copyOnAllCores(load, slot.memory, Toward::Slot);
        for (const SlotPiece& piece : load)
            m_card.call("upload data", cudaDriver().upload, addressOf(piece.target),
                        slot.memory + piece.offset, piece.bytes, m_stream);
        m_card.call("record an event", cudaDriver().recordEvent, slot.done, m_stream);
        m_card.call("wait for an upload", cudaDriver().streamWaitsFor, user, slot.done, 0U);
    }
}

void Transfers::download(std::span<const Copy> copies, CUstream user)
{
    m_card.wait(user);
    const std::scoped_lock lock(m_mutex);
    const std::vector<SlotLoad> loads = packIntoSlots(copies);
    // Each load crosses the bus while the one before it is unpacked.
    const Slot* arriving = nullptr;
    for (std::size_t index = 0; index <= loads.size(); ++index) {
        const Slot* previous = arriving;
        if (index < loads.size()) {
            arriving = &freeSlot();
            for (const SlotPiece& piece : loads[index])
                m_card.call("download results", cudaDriver().download, arriving->memory + piece.offset,
                            addressOf(piece.source), piece.bytes, m_stream);
            m_card.call("record an event", cudaDriver().recordEvent, arriving->done, m_stream);
        }
        if (previous != nullptr) {
            m_card.call("download results", cudaDriver().waitForEvent, previous->done);
            copyOnAllCores(loads[index - 1], previous->memory, Toward::Host);
        }
    }
}

} // namespace pagefit
