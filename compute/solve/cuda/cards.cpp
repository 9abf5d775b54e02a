#include "compute/base/errors.h"
#include "compute/base/platform.h"
#include "compute/solve/card_pages.h"
#include "compute/solve/cuda/card.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <deque>

/// Which cards the machine has, and which of them a choice means.
namespace pagefit {
namespace {

std::atomic<bool> anyCardStarted = false;

/// Empty where the driver works.
std::string whyNoDriver()
{
    const CudaDriver& driver = cudaDriver();
    if (!driver.isInstalled())
        return "no NVIDIA driver is installed";
    int version = 0;
    if (driver.version != nullptr && driver.version(&version) == CUDA_SUCCESS &&
        version / 1000 < CUDA_VERSION / 1000)
        return fmt::format(
            "the NVIDIA driver supports CUDA {}.{}, but this build needs CUDA {}; update the driver",
            version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
    if (!driver.missing().empty())
        return driver.missing();
    const CUresult result = driver.init(0);
    if (result == CUDA_ERROR_NO_DEVICE)
        return "no NVIDIA card was found";
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return "the libcuda on the library path is the toolkit's stub, not the NVIDIA driver";
    if (result == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
        return "the NVIDIA driver was updated, and the machine needs a restart";
    return result == CUDA_SUCCESS ? ""
                                  : fmt::format("the NVIDIA driver reports '{}'", driver.describe(result));
}

struct Machine {
    std::string fault = whyNoDriver();
    std::deque<Card> cards;

    Machine()
    {
        int count = 0;
        if (fault.empty() && (cudaDriver().deviceCount(&count) != CUDA_SUCCESS || count == 0))
            fault = "no NVIDIA card was found";
        for (int number = 0; number < count; ++number)
            cards.emplace_back(number);
    }

    /// The quickest with doubles that starts or, if none does, the quickest.
    Card& best()
    {
        std::call_once(m_ranked, [&] {
            std::vector<Card*> ranked;
            for (Card& card : cards)
                ranked.push_back(&card);
            std::ranges::stable_sort(ranked, std::greater(),
                                     [](Card* card) { return card->limits().peakWork; });
            const auto usable =
                std::ranges::find_if(ranked, [](Card* card) { return card->status().usable; });
            m_best = usable != ranked.end() ? *usable : ranked.front();
        });
        return *m_best;
    }

private:
    std::once_flag m_ranked;
    Card* m_best = nullptr;
};

Machine& machine()
{
    // Never destroyed: at exit the driver may already be gone.
    static auto* const found = new Machine();
    return *found;
}

/// Empty where this process can use the driver.
std::string whyNoCards()
{
    static const long owner = processId();
    return processId() != owner && cudaDriver().isInstalled()
               ? "a forked process cannot use the GPU that its parent started"
               : machine().fault;
}

std::pair<Card*, GpuStatus> findCard(CardChoice choice)
{
    const auto none = [](std::string reason) {
        return std::pair<Card*, GpuStatus>{nullptr, {false, {}, std::move(reason)}};
    };
    if (std::string reason = whyNoCards(); !reason.empty())
        return none(std::move(reason));
    if (const char* named = std::getenv("PAGEFIT_DEVICE"); !choice && named != nullptr && *named != 0) {
        const char* end = named + std::strlen(named);
        if (const auto read = std::from_chars(named, end, choice.emplace());
            read.ptr != end || read.ec != std::errc())
            return none(fmt::format("PAGEFIT_DEVICE is '{}', which is not the number of a card", named));
    }
    std::deque<Card>& cards = machine().cards;
    if (choice && (*choice < 0 || *choice >= std::ssize(cards)))
        return none(fmt::format("there is no card {}; the last one is number {}", *choice, cards.size() - 1));
    Card& card = choice ? cards[*choice] : machine().best();
    GpuStatus status = card.status();
    if (status.usable)
        anyCardStarted = true;
    return {&card, std::move(status)};
}

} // namespace

Card& Card::chosen(CardChoice choice)
{
    const auto [card, status] = findCard(choice);
    if (!status.usable)
        throw GpuError("The GPU cannot be used: " + status.reason + '.');
    return *card;
}

GpuStatus gpuStatus(CardChoice card)
{
    return findCard(card).second;
}

std::vector<std::string> gpuNames()
{
    std::vector<std::string> names;
    for (const Card& card : machine().cards)
        names.push_back(card.name());
    return names;
}

bool gpuIsStarted()
{
    return anyCardStarted;
}

int cardHolding(const void* address)
{
    std::string reason = whyNoCards();
    int card = 0;
    if (reason.empty() && cudaDriver().pointerAttribute(&card, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                        addressOf(address)) != CUDA_SUCCESS)
        reason = "their address is not in the memory of a card";
    if (reason.empty())
        reason = gpuStatus(card).reason;
    if (!reason.empty())
        throw InputError("The pages on the GPU cannot be used: " + reason + '.');
    return card;
}

} // namespace pagefit
