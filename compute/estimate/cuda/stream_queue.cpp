#include "compute/estimate/card_queue.h"
#include "compute/solve/card_pages.h"
#include "compute/solve/cuda/transfers.h"

extern "C" const unsigned char pagefit_sample_kernels[];
extern "C" const unsigned char pagefit_local_kernels[];

namespace pagefit {
namespace {

/// A stream of its own, which does not wait for the rest of the program's work.
class StreamQueue : public CardQueue {
public:
    explicit StreamQueue(Card& card) : m_card(card)
    {
        CUstream stream = nullptr;
        card.call("create a stream", cudaDriver().createStream, &stream, CU_STREAM_NON_BLOCKING);
        m_stream = {stream, [&card](CUstream done) { card.tryTo(cudaDriver().destroyStream, done); }};
    }

    [[nodiscard]] std::size_t multiprocessors() const override { return m_card.limits().multiprocessors; }
    [[nodiscard]] double peakWork() const override { return m_card.limits().peakWork; }
    [[nodiscard]] std::size_t freeBytes() override { return m_card.freeBytes(); }

    void upload(std::span<const Copy> copies) override
    {
        m_card.transfers().upload(asTransfers(copies), m_stream.get());
    }

    void download(std::span<const Copy> copies) override
    {
        m_card.transfers().download(asTransfers(copies), m_stream.get());
    }

    void clear(void* memory, std::size_t bytes) override
    {
        m_card.call("clear memory", cudaDriver().clear, addressOf(memory), std::uint8_t{0}, bytes,
                    m_stream.get());
    }

    void wait() override { m_card.wait(m_stream.get()); }

    void waitFor(const ForeignArray& numbers, void* stream) override
    {
        std::size_t pages = 1;
        for (int axis = 0; axis < numbers.axes; ++axis)
            pages *= numbers.counts[axis];
        std::ignore = borrowCardPages({{1, 1, 1, pages}, numbers, numbers, true, stream});
        m_card.wait(static_cast<CUstream>(stream));
    }

    [[nodiscard]] Pages lend(PageView pages) override
    {
        pages.stream = m_stream.get();
        return borrowCardPages(pages);
    }

private:
    [[nodiscard]] static std::vector<Transfers::Copy> asTransfers(std::span<const Copy> copies)
    {
        std::vector<Transfers::Copy> transfers;
        transfers.reserve(copies.size());
        for (const Copy& copy : copies)
            transfers.push_back({copy.target, copy.source, copy.bytes});
        return transfers;
    }

    [[nodiscard]] std::shared_ptr<void> allocateBytes(std::size_t bytes) override
    {
        std::shared_ptr<void> memory = m_card.allocate(bytes);
        return {memory.get(), [memory, &card = m_card, stream = m_stream](void* /*address*/) {
                    card.tryTo(cudaDriver().waitForStream, stream.get());
                }};
    }

    void start(std::string_view name, std::span<const std::byte> job, std::size_t threads) override
    {
        constexpr unsigned threadsInBlock = 128;
        // The driver reads as much of it as the kernel takes.
        std::array<std::byte, 512> argument{};
        if (job.size() > argument.size())
            throw std::logic_error("A job is too large for its launch.");
        std::ranges::copy(job, argument.begin());
        if (threads > 0)
            m_card.launch({name.starts_with("runLocal") ? pagefit_local_kernels : pagefit_sample_kernels,
                           std::string(name)},
                          {(threads - 1) / threadsInBlock + 1, threadsInBlock}, m_stream.get(), argument,
                          threads);
    }

    Card& m_card;
    std::shared_ptr<CUstream_st> m_stream;
};

} // namespace

std::shared_ptr<CardQueue> openCardQueue(CardChoice card)
{
    return gpuStatus(card).usable ? std::make_shared<StreamQueue>(Card::chosen(card)) : nullptr;
}

} // namespace pagefit
