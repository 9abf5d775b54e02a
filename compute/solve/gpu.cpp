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

PlainFit fitOnCard(const PageView& pages, const Progress& /*progress*/)
{
    return {{}, {}, cardHolding(pages.a.data)};
}

Pages borrowCardPages(const PageView& pages)
{
    std::ignore = cardHolding(pages.a.data);
    return {};
}

Pages fetchChosenPages(const PageView& pages, std::span<const std::size_t> /*chosen*/)
{
    return borrowCardPages(pages);
}

std::vector<std::shared_ptr<void>>
copyToCard(int /*card*/, std::span<const std::span<const std::byte>> arrays, void* /*stream*/)
{
    std::ignore = cardHolding(arrays.data());
    return {};
}

void fetchRealNumbers(const ForeignArray& numbers, void* /*stream*/, std::span<Buffer<double>> /*targets*/)
{
    std::ignore = cardHolding(numbers.data);
}

void copyFromCard(const void* source, std::span<std::byte> /*target*/)
{
    std::ignore = cardHolding(source);
}
#endif

} // namespace pagefit
