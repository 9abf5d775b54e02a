#pragma once

#include "compute/base/parallel.h"
#include "compute/estimate/card_queue.h"

namespace pagefit {

/// The host's arrays as a kernel sees them: as they lie or, with a card, as copies on it.
class ArrayPlaces {
public:
    explicit ArrayPlaces(CardQueue* card) : m_card(card) {}

    template <class Values>
    [[nodiscard]] const typename Values::value_type* given(const Values& values)
    {
        if (m_card == nullptr)
            return values.data();
        const auto copy = m_card->put(values);
        m_memory.push_back(copy);
        return copy.get();
    }

    /// The values arrive with collect(), unless they are only the kernels' own.
    template <class T, class Values>
    [[nodiscard]] T* wanted(Values& values, bool collected = true)
    {
        static_assert(sizeof(T) == sizeof(values[0]));
        if (m_card == nullptr)
            return reinterpret_cast<T*>(values.data());
        const auto room = m_card->allocate<T>(values.size());
        m_memory.push_back(room);
        if (collected)
            m_results.push_back({values.data(), room.get(), values.size() * sizeof(T)});
        return room.get();
    }

    /// Runs a job of kernel/jobs.h on that processor.
    template <class Job>
    void run(const Job& job, std::size_t threads)
    {
        if (m_card != nullptr)
            m_card->run(job, threads);
        else
            parallelFor(threads, 1024, [&job](std::size_t begin, std::size_t end) {
                for (std::size_t thread = begin; thread < end; ++thread)
                    job(thread);
            });
    }

    void collect()
    {
        if (m_card != nullptr)
            m_card->download(m_results);
    }

private:
    CardQueue* m_card;
    std::vector<std::shared_ptr<void>> m_memory;
    std::vector<CardQueue::Copy> m_results;
};

} // namespace pagefit
