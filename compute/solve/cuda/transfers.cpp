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

std::size_t bytesIn(std::span<const Transfers::Copy> copies)
{
    std::size_t bytes = 0;
    for (const Transfers::Copy& copy : copies)
        bytes += copy.bytes;
    return bytes;
}

/// The driver's own copy is then over before a second thread has woken, and waits behind no other transfer.
bool isSmall(std::span<const Transfers::Copy> copies)
{
    return copies.size() <= 2 && bytesIn(copies) <= std::size_t{128} << 10;
}

/// The bus and the cores overlap only from one load to the next, so a few megabytes make several too.
std::vector<SlotLoad> packIntoSlots(std::span<const Transfers::Copy> copies, std::size_t slots)
{
    constexpr std::size_t alignment = 256;
    constexpr std::size_t leastBytes = std::size_t{2} << 20;
    const std::size_t loadBytes = std::clamp(
        (bytesIn(copies) / slots / alignment + copies.size()) * alignment, leastBytes, Transfers::slotBytes);
    std::vector<SlotLoad> loads;
    std::size_t used = loadBytes;
    for (const Transfers::Copy& copy : copies)
        for (std::size_t done = 0; done < copy.bytes;) {
            if (used >= loadBytes) {
                loads.emplace_back();
                used = 0;
            }
            const std::size_t bytes = std::min(copy.bytes - done, loadBytes - used);
            loads.back().push_back({static_cast<std::byte*>(copy.target) + done,
                                    static_cast<const std::byte*>(copy.source) + done, used, bytes});
            used += (bytes + alignment - 1) / alignment * alignment;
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
    parallelFor(load.back().offset + load.back().bytes, std::size_t{64} << 10,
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
    if (isSmall(copies)) {
        for (const Copy& copy : copies)
            if (copy.bytes > 0)
                m_card.call("upload data", cudaDriver().upload, addressOf(copy.target), copy.source,
                            copy.bytes, user);
        return;
    }
    const std::scoped_lock lock(m_mutex);
    for (const SlotLoad& load : packIntoSlots(copies, m_slots.size())) {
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
    // The threads wake while the card finishes.
    if (!isSmall(copies))
        parallelFor(threadCount(), 1, [](std::size_t /*begin*/, std::size_t /*end*/) {});
    m_card.wait(user);
    if (isSmall(copies)) {
        for (const Copy& copy : copies)
            if (copy.bytes > 0)
                m_card.call("download results", cudaDriver().download, copy.target, addressOf(copy.source),
                            copy.bytes, user);
        m_card.wait(user);
        return;
    }
    const std::scoped_lock lock(m_mutex);
    const std::vector<SlotLoad> loads = packIntoSlots(copies, m_slots.size());
    // The next loads cross the bus while one is unpacked.
    std::vector<const Slot*> slots;
    for (std::size_t index = 0; index < loads.size(); ++index) {
        while (slots.size() < std::min(index + m_slots.size(), loads.size())) {
            const Slot& slot = freeSlot();
            for (const SlotPiece& piece : loads[slots.size()])
                m_card.call("download results", cudaDriver().download, slot.memory + piece.offset,
                            addressOf(piece.source), piece.bytes, m_stream);
            m_card.call("record an event", cudaDriver().recordEvent, slot.done, m_stream);
            slots.push_back(&slot);
        }
        m_card.call("download results", cudaDriver().waitForEvent, slots[index]->done);
        copyOnAllCores(loads[index], slots[index]->memory, Toward::Host);
    }
}

} // namespace pagefit
