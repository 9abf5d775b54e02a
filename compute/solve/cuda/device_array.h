#pragma once

#include "compute/solve/cuda/card.h"

namespace pagefit {

/// Unset memory on a card.
template <class T>
class DeviceArray {
public:
    DeviceArray() = default;
    explicit DeviceArray(std::size_t count, Card& card = Card::chosen())
        : m_card(&card), m_memory(card.allocate(bytesOf(count))), m_size(count)
    {
    }

    [[nodiscard]] T* data() const { return static_cast<T*>(m_memory.get()); }
    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] std::size_t bytes() const { return bytesOf(m_size); }

    /// Makes room for at least so many, and may lose the values.
    T* growTo(std::size_t count, Card& card)
    {
        if (count > m_size) {
            *this = {};
            *this = DeviceArray(count, card);
        }
        return data();
    }

    /// These two work on the default stream, and wait for it.
    void upload(const void* values, std::size_t count)
    {
        m_card->call("upload data", cudaDriver().upload, addressOf(data()), values, bytesOf(count), nullptr);
        m_card->wait();
    }
    void download(void* values, std::size_t count) const
    {
        m_card->call("download results", cudaDriver().download, values, addressOf(data()), bytesOf(count),
                     nullptr);
        m_card->wait();
    }

private:
    // NOLINTNEXTLINE(bugprone-sizeof-expression): batched libraries take arrays of pointers.
    static std::size_t bytesOf(std::size_t count) { return count * sizeof(T); }

    Card* m_card = nullptr;
    std::shared_ptr<void> m_memory;
    std::size_t m_size = 0;
};

} // namespace pagefit
