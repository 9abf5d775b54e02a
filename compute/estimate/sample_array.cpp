#include "compute/estimate/sample_array.h"

#include "compute/estimate/card_queue.h"

#include <atomic>
#include <mutex>

namespace pagefit {

struct SampleArray::Shared {
    std::shared_ptr<const double> values;
    std::shared_ptr<CardQueue> card;
    std::atomic<const double*> onHost = nullptr;
    std::mutex fetching;
    Buffer<double> fetched;
    Buffer<double> head;
};

SampleArray::SampleArray(std::shared_ptr<const double> values, std::size_t count,
                         std::shared_ptr<CardQueue> card, Buffer<double> head)
    : m_shared(std::make_shared<Shared>()), m_count(count)
{
    m_shared->onHost = card ? nullptr : values.get();
    m_shared->values = std::move(values);
    m_shared->card = std::move(card);
    m_shared->head = std::move(head);
}

const double* SampleArray::sharedData() const
{
    Shared& shared = *m_shared;
    if (shared.onHost == nullptr) {
        const std::scoped_lock lock(shared.fetching);
        if (shared.onHost == nullptr) {
            shared.fetched.resize(m_count);
            shared.card->get(shared.values.get(), shared.fetched);
            shared.onHost = shared.fetched.data();
        }
    }
    return shared.onHost;
}

Buffer<double>& SampleArray::takeOver()
{
    m_own.resize(m_count);
    if (const double* const values = m_shared->onHost)
        std::copy_n(values, m_count, m_own.begin());
    else
        m_shared->card->get(m_shared->values.get(), m_own);
    m_shared.reset();
    return m_own;
}

std::span<const double> SampleArray::part(std::size_t first, std::size_t count, Buffer<double>& room) const
{
    if (isOnHost())
        return {data() + first, count};
    if (first + count <= m_shared->head.size())
        return std::span(m_shared->head).subspan(first, count);
    room.resize(count);
    m_shared->card->get(m_shared->values.get() + first, room);
    return room;
}

void SampleArray::forEachChange(const std::function<bool(std::size_t, double, double)>& visit) const
{
    constexpr std::size_t longestPart = std::size_t{1} << 20U;
    Buffer<double> room;
    for (std::size_t first = 0; first + 1 < size();) {
        const std::span<const double> values =
            part(first, std::min({headLength + 4 * first, longestPart, size() - first}), room);
        for (std::size_t at = 1; at < values.size(); ++at)
            if (values[at] != values[at - 1] && !visit(first + at, values[at], values[at - 1]))
                return;
        first += values.size() - 1;
    }
}

bool SampleArray::isOnHost() const
{
    return !m_shared || m_shared->onHost != nullptr;
}

std::shared_ptr<CardQueue> SampleArray::card() const
{
    return m_shared ? m_shared->card : nullptr;
}

const double* SampleArray::onCard() const
{
    return m_shared && m_shared->card ? m_shared->values.get() : nullptr;
}

} // namespace pagefit
