#pragma once

#include "compute/pages/pages.h"
#include "compute/solve/gpu.h"

namespace pagefit {

/// Work on one card, which is done in the order of the calls. Any thread may call. A failure is a GpuError.
class CardQueue {
public:
    struct Copy {
        void* target = nullptr;
        const void* source = nullptr;
        std::size_t bytes = 0;
    };

    virtual ~CardQueue() = default;

    [[nodiscard]] virtual std::size_t multiprocessors() const = 0;
    /// Multiply-adds of doubles in a second.
    [[nodiscard]] virtual double peakWork() const = 0;
    [[nodiscard]] virtual std::size_t freeBytes() = 0;

    /// No queued work may use the targets. The sources are free again on return.
    virtual void upload(std::span<const Copy> copies) = 0;
    /// Returns when the data have arrived.
    virtual void download(std::span<const Copy> copies) = 0;
    virtual void clear(void* memory, std::size_t bytes) = 0;
    virtual void wait() = 0;
    /// Waits for the work of another program, which has these numbers on this card. Throws InputError where a
    /// kernel could not read them.
    virtual void waitFor(const ForeignArray& numbers, void* stream) = 0;
    /// Pages in this card's memory, for a Fitter.
    [[nodiscard]] virtual Pages lend(PageView pages) = 0;

    /// Unset memory. It may be dropped while queued work still uses it, and may outlive the queue.
    template <class T>
    [[nodiscard]] std::shared_ptr<T> allocate(std::size_t count)
    {
        return std::static_pointer_cast<T>(
            allocateBytes(count * sizeof(T))); // NOLINT(bugprone-sizeof-expression)
    }

    template <class Values>
    [[nodiscard]] auto put(const Values& values)
    {
        auto memory = allocate<typename Values::value_type>(values.size());
        const Copy copy{memory.get(), values.data(), std::span(values).size_bytes()};
        upload({&copy, 1});
        return memory;
    }

    template <class Values>
    void get(const void* source, Values& values)
    {
        const Copy copy{values.data(), source, std::span(values).size_bytes()};
        download({&copy, 1});
    }

    /// Queues a job of kernel/jobs.h, or a stage of kernel/local_search.h with a warp for each team.
    template <class Job>
    void run(const Job& job, std::size_t threads)
    {
        start(Job::name, std::as_bytes(std::span(&job, 1)), threads);
    }

private:
    [[nodiscard]] virtual std::shared_ptr<void> allocateBytes(std::size_t bytes) = 0;
    virtual void start(std::string_view name, std::span<const std::byte> job, std::size_t threads) = 0;
};

inline constexpr std::size_t threadsInWarp = 32;
/// Of local models, on a multiprocessor: as many as its registers hold.
inline constexpr std::size_t warpsAtOnce = 16;

/// What so many multiply-adds take one warp, on a full card.
[[nodiscard]] double secondsOfWarp(const CardQueue& card, double work);

/// Starts the card, if need be. Null where it is not usable.
[[nodiscard]] std::shared_ptr<CardQueue> openCardQueue(CardChoice card);

} // namespace pagefit
