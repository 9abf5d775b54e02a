#pragma once

#include "compute/estimate/card_queue.h"
#include "compute/estimate/kernel/tallies.h"
#include "compute/estimate/sample_array.h"

/// Work on several series of one length at once. The card does it where all of them lie on one.
namespace pagefit {

using SeriesList = std::span<const SampleArray* const>;

/// So many series, whose starts are `stride` apart in memory of the card or, where that is null, of the host.
[[nodiscard]] std::vector<SampleArray> seriesIn(const std::shared_ptr<double>& memory, std::size_t series,
                                                std::size_t stride, std::size_t count,
                                                const std::shared_ptr<CardQueue>& card);

/// A copy on the card of another program's real numbers there, which are given as pages: one for each run,
/// with a row for each sample and a column for each channel. It is complete on return.
[[nodiscard]] std::vector<SampleArray> copyOnCard(const std::shared_ptr<CardQueue>& card,
                                                  const ForeignArray& numbers, Shape shape, void* stream);

/// The same series on this card. Those that lie there are shared.
[[nodiscard]] std::vector<SampleArray> sendTo(const std::shared_ptr<CardQueue>& card, SeriesList series);

/// For each series, a RangeTally or a BendTally of the samples from `first` to before `end`.
template <class Tally>
[[nodiscard]] std::vector<Tally> tallyOf(SeriesList series, std::size_t first, std::size_t end);

/// So many samples from each of these places on, of one series after another. The last sample of a series
/// stands for any beyond it.
[[nodiscard]] Buffer<double> samplesAt(SeriesList series, std::span<const std::size_t> places,
                                       std::size_t length);

} // namespace pagefit
