#pragma once

#include "compute/solve/plain_fit.h"

/// Pages in the memory of a GPU, as another library there holds them. pagefit shares the card's primary
/// context, and leaves the thread's current one as it was. All throw InputError where the memory is not that
/// of a usable card, and GpuError where the card fails.
namespace pagefit {

/// With the CPU's bits, left on the card, and final when the call returns. Only pages for the careful path
/// visit the host.
[[nodiscard]] PlainFit fitOnCard(const PageView& pages, const Progress& progress = {});

/// Pages for a Fitter, with all its options and findings. `gpu` and `auto` read the pages where they lie,
/// and the Fit arrives in host memory. The stream must outlive the batch.
[[nodiscard]] Pages borrowCardPages(const PageView& pages);

/// Copies some of them to the host.
[[nodiscard]] Pages fetchChosenPages(const PageView& pages, std::span<const std::size_t> chosen);

/// Copies real numbers, each of which the array holds as a page of its own, to one target after another.
void fetchRealNumbers(const ForeignArray& numbers, void* stream, std::span<Buffer<double>> targets);

/// The number of the card that holds this address.
[[nodiscard]] int cardHolding(const void* address);

/// Both return when the bytes have arrived.
[[nodiscard]] std::vector<std::shared_ptr<void>>
copyToCard(int card, std::span<const std::span<const std::byte>> arrays, void* stream = nullptr);
void copyFromCard(const void* source, std::span<std::byte> target);

} // namespace pagefit
