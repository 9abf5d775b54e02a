#include "compute/estimate/card_fft.h"

#include "compute/estimate/kernel/fft_jobs.h"

#include <algorithm>
#include <bit>

namespace pagefit {
namespace {

/// A prime costs as many products a value, and Horner's rule loses as many roundings. Beyond this one, the
/// host is quicker and more exact.
constexpr std::size_t greatestRadix = 127;

/// Their product is the count, unless it has a prime factor that is too great.
std::vector<std::size_t> radicesOf(std::size_t count)
{
    std::vector<std::size_t> radices;
    for (std::size_t radix = 16; radix > 1; radix /= 2)
        for (; count % radix == 0; count /= radix)
            radices.push_back(radix);
    for (std::size_t radix = 3; radix <= greatestRadix; radix += 2)
        for (; count % radix == 0; count /= radix)
            radices.push_back(radix);
    // The first pass also prepares the rows, so even a single value takes one.
    return radices.empty() ? std::vector<std::size_t>{1} : radices;
}

/// Transforms a few rows at a time, to and fro between two blocks that stay in the card's cache.
class PassRunner {
public:
    PassRunner(CardQueue& card, FftLength length, std::size_t rows)
        : m_card(card), m_count(length.values()), m_radices(radicesOf(m_count)),
          m_rows(std::clamp<std::size_t>(blockValues / m_count, 1, rows)),
          m_blocks(card.allocate<Pair<double>>(2 * m_rows * m_count))
    {
    }

    [[nodiscard]] std::size_t rowsAtOnce() const { return m_rows; }
    [[nodiscard]] Pair<double>* input() const { return m_blocks.get(); }

    /// Returns where the transforms of so many rows lie: of the given ones or, without those, of the input.
    [[nodiscard]] const Pair<double>* run(std::size_t rows, const PreparedRows& given = {}) const
    {
        Pair<double>* from = input();
        Pair<double>* to = from + m_rows * m_count;
        std::size_t done = 1;
        for (const std::size_t radix : m_radices) {
            const FftPass pass{done == 1 ? given : PreparedRows(), from, to, {rows}, m_count, done};
            const std::size_t threads = pass.block.threadsFor(m_count / radix);
            radix == 16  ? m_card.run(PassOf16{pass}, threads)
            : radix == 8 ? m_card.run(PassOf8{pass}, threads)
            : radix == 4 ? m_card.run(PassOf4{pass}, threads)
            : radix == 2 ? m_card.run(PassOf2{pass}, threads)
                         : m_card.run(OddPass{pass, radix}, pass.block.threadsFor(m_count));
            std::swap(from, to);
            done *= radix;
        }
        return from;
    }

private:
    /// 16 MB: enough threads to fill a large card.
    static constexpr std::size_t blockValues = std::size_t{1} << 20U;

    CardQueue& m_card;
    std::size_t m_count;
    std::vector<std::size_t> m_radices;
    std::size_t m_rows;
    std::shared_ptr<Pair<double>> m_blocks;
};

} // namespace

std::shared_ptr<Trend> trendsOnCard(CardQueue& card, const double* const* rows, std::size_t count,
                                    std::size_t length, Detrend detrend)
{
    if (detrend == Detrend::None)
        return nullptr;
    // About as many threads to a row as each has samples to add.
    const std::size_t shares = std::size_t{1} << (std::bit_width(length - 1) / 2);
    auto trends = card.allocate<Trend>(count * (shares + 1));
    const SumRows sums{rows, {length}, shares, trends.get() + count};
    card.run(sums, count * shares);
    card.run(FindTrends{sums, detrend == Detrend::Linear, trends.get()}, count);
    return trends;
}

bool cardTransforms(std::size_t length)
{
    for (const std::size_t radix : radicesOf(length))
        length /= radix;
    return length == 1;
}

void transformOnCard(CardQueue& card, std::span<const double* const> rows, std::size_t length,
                     const RowTreatment& treatment, LinesOnCard target)
{
    if (rows.empty())
        return;
    const FftLength size{length};
    const auto starts = card.put(rows);
    const auto window = treatment.window.empty() ? nullptr : card.put(treatment.window);
    const auto trends = trendsOnCard(card, starts.get(), rows.size(), length, treatment.detrend);
    const PassRunner passes(card, size, rows.size());
    for (std::size_t first = 0; first < rows.size(); first += passes.rowsAtOnce()) {
        const std::size_t count = std::min(passes.rowsAtOnce(), rows.size() - first);
        const PreparedRows given{starts.get() + first, size, trends ? trends.get() + first : nullptr,
                                 window.get()};
        const FftBlock block{count};
        card.run(WriteLines{passes.run(count, given), size, block,
                            reinterpret_cast<Pair<double>*>(target.first + first * target.rowStride),
                            target.lineStride, target.rowStride, treatment.scale, treatment.emptyAtZero},
                 block.threadsFor(size.lines()));
    }
}

void transformBackOnCard(CardQueue& card, const Complex* lines, std::size_t lineRowStride, std::size_t rows,
                         std::size_t length, double scale, double* target, std::size_t targetRowStride)
{
    const FftLength size{length};
    const PassRunner passes(card, size, rows);
    for (std::size_t first = 0; first < rows; first += passes.rowsAtOnce()) {
        const std::size_t count = std::min(passes.rowsAtOnce(), rows - first);
        const FftBlock block{count};
        card.run(ReadLines{reinterpret_cast<const Pair<double>*>(lines + first * lineRowStride),
                           lineRowStride, size, block, passes.input()},
                 block.threadsFor(size.values()));
        card.run(WriteSamples{passes.run(count), size, block, target + first * targetRowStride,
                              targetRowStride, scale},
                 block.threadsFor(length));
    }
}

} // namespace pagefit
