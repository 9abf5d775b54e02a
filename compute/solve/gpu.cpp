#include "compute/solve/gpu.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/solve/card_pages.h"

#include <future>

namespace pagefit {

void startGpuEarly()
{
    // Its destructor makes the program wait for the start before it exits.
    static const std::future<void> start =
        std::async(std::launch::async, [] { static_cast<void>(gpuStatus()); });
}

#if !PAGEFIT_WITH_CUDA
GpuStatus gpuStatus(CardChoice /*card*/)
{
    return {false, {}, noCudaReason};
}

std::vector<std::string> gpuNames()
{
    return {};
}

bool gpuIsStarted()
{
    return false;
}

int cardHolding(const void* /*address*/)
{
    throw InputError(std::string("Pages on a GPU cannot be fitted: ") + noCudaReason + '.');
}

CardFit fitOnCard(const PageView& pages, const Progress& /*progress*/)
{
    return {cardHolding(pages.a.data)};
}

Pages borrowCardPages(const PageView& pages)
{
    std::ignore = cardHolding(pages.a.data);
    return {};
}

std::shared_ptr<void> copyToCard(int /*card*/, std::span<const std::byte> bytes)
{
    std::ignore = cardHolding(bytes.data());
    return {};
}

void copyFromCard(const void* source, std::span<std::byte> /*target*/)
{
    std::ignore = cardHolding(source);
}
#endif

} // namespace pagefit
