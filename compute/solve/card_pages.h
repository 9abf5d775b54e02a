#pragma once

#include "compute/base/progress.h"
#include "compute/pages/pages.h"
#include "compute/pages/summary.h"
#include "compute/solve/kernel/arrays.h"

/// Pages in the memory of a GPU, as another library there holds them. pagefit shares the card's primary
/// context, and leaves the thread's current one as it was. All throw InputError where the memory is not that
/// of a usable card, and GpuError where the card fails.
namespace pagefit {

/// What a solver fills, left on the card. All of it is final when the call returns.
struct CardFit {
    int card = 0;
    std::shared_ptr<void> memory;  ///< owns the arrays, and may be dropped on any thread
    FitArrays arrays;              ///< laid out as in Fit
    const double* realX = nullptr; ///< the real parts of X side by side, where A and B are real; or null
    PageCounts counts;             ///< by status, and `careful`
};

/// The plain checked fit, with the CPU's bits. Only pages for the careful path visit the host.
[[nodiscard]] CardFit fitOnCard(const PageView& pages, const Progress& progress = {});

/// Pages for a Fitter, with all its options and findings. `gpu` and `auto` read the pages where they lie,
/// and the Fit arrives in host memory. The stream must outlive the batch.
[[nodiscard]] Pages borrowCardPages(const PageView& pages);

/// The number of the card that holds this address.
[[nodiscard]] int cardHolding(const void* address);

/// Both return when the bytes have arrived.
[[nodiscard]] std::shared_ptr<void> copyToCard(int card, std::span<const std::byte> bytes);
void copyFromCard(const void* source, std::span<std::byte> target);

} // namespace pagefit
