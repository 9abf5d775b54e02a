#include "compute/estimate/many_samples.h"

#include "compute/base/build_info.h"
#include "compute/estimate/array_places.h"
#include "compute/estimate/kernel/sample_jobs.h"

#include <algorithm>

namespace pagefit {
namespace {

std::shared_ptr<CardQueue> commonCard(SeriesList series)
{
    const std::shared_ptr<CardQueue> card = series.empty() ? nullptr : series.front()->card();
    return std::ranges::all_of(series, [&](const SampleArray* one) { return one->card() == card; }) ? card
                                                                                                    : nullptr;
}

std::vector<const double*> addressesOf(SeriesList series, bool onCard)
{
    std::vector<const double*> addresses(series.size());
    std::ranges::transform(series, addresses.begin(),
                           [onCard](const SampleArray* one) { return onCard ? one->onCard() : one->data(); });
    return addresses;
}

/// In the order of the series, so many parts of each.
template <class Tally>
std::vector<Tally> tallyOnCard(CardQueue& card, SeriesList series, std::size_t first, std::size_t end)
{
    // Enough threads to keep the card's memory busy, and few parts for the host to add.
    constexpr std::size_t sharesInPart = 64;
    const std::size_t parts = series.size() * std::clamp<std::size_t>((end - first) / 16384, 1, 128);
    const auto addresses = card.put(addressesOf(series, true));
    const auto shares = card.allocate<Tally>(parts * (sharesInPart + 1));
    Tally* const joined = shares.get() + parts * sharesInPart;
    card.run(
        TallyShares<Tally>{addresses.get(), first, end, parts / series.size() * sharesInPart, shares.get()},
        parts * sharesInPart);
    card.run(JoinTallies<Tally>{shares.get(), sharesInPart, joined}, parts);
    std::vector<Tally> tallies(parts);
    card.get(joined, tallies);
    return tallies;
}

template <class Tally>
std::vector<Tally> tallyOnHost(SeriesList series, std::size_t first, std::size_t end)
{
    constexpr std::size_t partLength = std::size_t{1} << 17U;
    const std::size_t parts = (end - first) / partLength + 1;
    std::vector<Tally> tallies(series.size() * parts);
    parallelFor(tallies.size(), 1, [&](std::size_t begin, std::size_t stop) {
        for (std::size_t index = begin; index < stop; ++index) {
            const double* const samples = series[index / parts]->data();
            const std::size_t start = first + index % parts * partLength;
            Tally tally;
            for (std::size_t at = start; at < std::min(start + partLength, end); ++at)
                tally.add(samples, at);
            tallies[index] = tally;
        }
    });
    return tallies;
}

} // namespace

std::vector<SampleArray> seriesIn(const std::shared_ptr<double>& memory, std::size_t series,
                                  std::size_t stride, std::size_t count,
                                  const std::shared_ptr<CardQueue>& card)
{
    std::vector<SampleArray> all;
    all.reserve(series);
    for (std::size_t index = 0; index < series; ++index)
        all.emplace_back(std::shared_ptr<const double>(memory, memory.get() + index * stride), count, card);
    return all;
}

std::vector<SampleArray> copyOnCard(const std::shared_ptr<CardQueue>& card, const ForeignArray& numbers,
                                    Shape shape, void* stream)
{
    card->waitFor(numbers, stream);
    const std::size_t count = shape.pages * shape.rows;
    const auto memory = card->allocate<double>(shape.columns * count);
    card->run(PackSamples{numbers, shape.rows, shape.columns, memory.get(), count}, count);
    std::vector<Buffer<double>> heads(shape.columns);
    std::vector<CardQueue::Copy> copies(heads.size());
    for (std::size_t channel = 0; channel < heads.size(); ++channel) {
        heads[channel].resize(std::min(count, SampleArray::headLength));
        copies[channel] = {heads[channel].data(), memory.get() + channel * count,
                           std::span(heads[channel]).size_bytes()};
    }
    card->download(copies);
    std::vector<SampleArray> series;
    series.reserve(heads.size());
    for (std::size_t channel = 0; channel < heads.size(); ++channel)
        series.emplace_back(std::shared_ptr<const double>(memory, memory.get() + channel * count), count,
                            card, std::move(heads[channel]));
    return series;
}

std::vector<SampleArray> sendTo(const std::shared_ptr<CardQueue>& card, SeriesList series)
{
    const auto isAway = [&](const SampleArray* one) { return one->card() != card; };
    const std::size_t count = series.front()->size();
    const auto memory = card->allocate<double>(std::ranges::count_if(series, isAway) * count);
    std::vector<SampleArray> sent;
    sent.reserve(series.size());
    std::vector<CardQueue::Copy> copies;
    for (const SampleArray* one : series) {
        if (!isAway(one)) {
            sent.push_back(*one);
            continue;
        }
        double* const target = memory.get() + copies.size() * count;
        copies.push_back({target, one->data(), count * sizeof(double)});
        sent.emplace_back(std::shared_ptr<const double>(memory, target), count, card);
    }
    card->upload(copies);
    return sent;
}

template <class Tally>
std::vector<Tally> tallyOf(SeriesList series, std::size_t first, std::size_t end)
{
    const std::shared_ptr<CardQueue> card = commonCard(series);
    const std::vector<Tally> parts =
        card ? tallyOnCard<Tally>(*card, series, first, end) : tallyOnHost<Tally>(series, first, end);
    std::vector<Tally> tallies(series.size());
    for (std::size_t part = 0; part < parts.size(); ++part)
        tallies[part * series.size() / parts.size()].add(parts[part]);
    return tallies;
}

template std::vector<RangeTally> tallyOf(SeriesList series, std::size_t first, std::size_t end);
template std::vector<BendTally> tallyOf(SeriesList series, std::size_t first, std::size_t end);

Buffer<double> samplesAt(SeriesList series, std::span<const std::size_t> places, std::size_t length)
{
    Buffer<double> picked(series.size() * places.size() * length);
    if (picked.empty())
        return picked;
    const std::shared_ptr<CardQueue> card = commonCard(series);
    const std::vector<const double*> addresses = addressesOf(series, card != nullptr);
    ArrayPlaces arrays(card.get());
    arrays.run(PickSamples{arrays.given(addresses), arrays.given(places), places.size(), length,
                           series.front()->size() - 1, arrays.wanted<double>(picked)},
               picked.size());
    arrays.collect();
    return picked;
}

#if !PAGEFIT_WITH_CUDA
std::shared_ptr<CardQueue> openCardQueue(CardChoice /*card*/)
{
    return nullptr;
}
#endif

} // namespace pagefit
