#pragma once

#include "compute/estimate/card_queue.h"
#include "compute/estimate/kernel/jobs.h"
#include "compute/estimate/local/local_kernels.h"

#include <atomic>
#include <cstring>

namespace pagefit {

/// Runs a card's jobs on the host, so that their logic is tested on a machine without one.
class StandInCard : public CardQueue {
public:
    std::size_t memory = std::size_t{1} << 30U;
    double rate = 1e11;
    bool broken = false;
    std::atomic<std::size_t> fetchedBytes = 0;

    [[nodiscard]] std::size_t multiprocessors() const override { return 1; }
    [[nodiscard]] double peakWork() const override { return rate; }
    [[nodiscard]] std::size_t freeBytes() override { return memory; }

    void upload(std::span<const Copy> copies) override
    {
        for (const Copy& copy : copies)
            std::copy_n(static_cast<const char*>(copy.source), copy.bytes, static_cast<char*>(copy.target));
    }
    void download(std::span<const Copy> copies) override
    {
        upload(copies);
        for (const Copy& copy : copies)
            fetchedBytes += copy.bytes;
    }
    void clear(void* target, std::size_t bytes) override { std::memset(target, 0, bytes); }
    void wait() override {}
    void waitFor(const ForeignArray& /*numbers*/, void* /*stream*/) override {}
    [[nodiscard]] Pages lend(PageView pages) override { return borrowPages(pages); }

private:
    /// Filled with NaN, so that a value which no job has written shows.
    [[nodiscard]] std::shared_ptr<void> allocateBytes(std::size_t bytes) override
    {
        const auto block = std::make_shared<Buffer<std::uint8_t>>(bytes + 32, 0xff);
        return {block, block->data()};
    }

    template <class Job>
    static bool runs(std::string_view name, std::span<const std::byte> bytes, std::size_t threads)
    {
        if (name != Job::name)
            return false;
        Job job;
        std::memcpy(static_cast<void*>(&job), bytes.data(), sizeof job);
        if constexpr (std::is_invocable_v<Job, std::size_t>)
            for (std::size_t thread = threads; thread-- > 0;)
                job(thread);
        else
            for (std::size_t team = 0; team < threads / threadsInWarp; ++team)
                runOnCore(job, team);
        return true;
    }

    void start(std::string_view name, std::span<const std::byte> job, std::size_t threads) override
    {
        if (broken && name == WriteLines::name)
            throw GpuError("The stand-in is broken.");
#define PAGEFIT_OR_RUNS(Job) || runs<Job>(name, job, threads)
        if (!(runs<LocalSurvey>(name, job, threads) PAGEFIT_OR_RUNS(LocalAnswers)
                  PAGEFIT_FOR_EACH_JOB(PAGEFIT_OR_RUNS)))
            throw std::logic_error("There is no such job.");
    }
};

} // namespace pagefit
