#include "compute/estimate/card_spectra.h"

#include "compute/estimate/array_places.h"
#include "compute/estimate/card_fft.h"
#include "compute/estimate/kernel/sample_jobs.h"

namespace pagefit {
namespace {

ForeignArray pagesFrom(const Complex* first, Shape shape, std::size_t columns)
{
    const Matrices packed = Matrices::packed(first, shape.rows * columns, shape.rows);
    return {first, packed.element, packed.rowStep, packed.columnStep, 1, {shape.pages}, {packed.pageStep}};
}

CardQueue* holderOf(const Batch& spectra, const SamplesOnCard* card)
{
    return card != nullptr && spectra.view ? card->queue.get() : nullptr;
}

const Pair<double>* firstValueOf(const Batch& spectra, bool ofA)
{
    return static_cast<const Pair<double>*>(spectra.view ? (ofA ? spectra.view->a : spectra.view->b).data
                                                         : (ofA ? spectra.a : spectra.b).data());
}

} // namespace

Effort effortOfRows(const Study& study, const Cut& cut)
{
    // For each sample of each row. The host spends most of it on memory.
    constexpr double coreSeconds = 8e-9;
    constexpr double cardWork = 200;
    const std::size_t rows = study.levels.size() * cut.rows.size();
    const auto samples = static_cast<double>(rows * cut.length);
    return {coreSeconds * samples, cardWork * samples, 0, rows * (cut.length / 2 + 1) * sizeof(Complex)};
}

CardSpectra::CardSpectra(const Study& study, std::shared_ptr<CardQueue> card,
                         std::span<const SampleArray> channels, const Cut& cut, Detrend detrend)
    : m_card(std::move(card)), m_shape{cut.rows.size(), study.recording.inputs.size(),
                                       study.recording.outputs.size(), cut.length / 2 + 1},
      m_a(m_card->allocate<Complex>(channels.size() * m_shape.rows * m_shape.pages)),
      m_b(m_a.get() + m_shape.columns * m_shape.rows * m_shape.pages),
      m_z(m_b + m_shape.outputs * m_shape.rows * m_shape.pages)
{
    study.progress.report("Transforming", 0);
    const std::vector<double> window = windowValues(cut.window, cut.length, cut.windowEnd);
    const auto transform = [&](std::span<const SampleArray> role, Complex* pages) {
        std::vector<const double*> rows;
        rows.reserve(role.size() * cut.rows.size());
        for (const SampleArray& channel : role)
            for (const Excerpt& row : cut.rows)
                rows.push_back(channel.onCard() + study.recording.indexOf(row));
        transformOnCard(*m_card, rows, cut.length, {detrend, window, 1, isEmptyAtZero(cut, detrend)},
                        {pages, rows.size(), 1});
    };
    transform(channels.first(m_shape.columns), m_a.get());
    transform(channels.subspan(m_shape.columns, m_shape.outputs), m_b);
    transform(channels.subspan(m_shape.columns + m_shape.outputs), m_z);
}

void CardSpectra::addAnswer(std::span<const Complex> x, std::span<const std::size_t> pageOfLine) const
{
    const auto answer = m_card->put(x);
    const auto pages = m_card->put(pageOfLine);
    m_card->run(AddAnswer{m_shape, reinterpret_cast<const Pair<double>*>(m_a.get()),
                          reinterpret_cast<const Pair<double>*>(answer.get()), pages.get(),
                          reinterpret_cast<Pair<double>*>(m_b)},
                m_shape.pages * m_shape.outputs * m_shape.rows);
}

void CardSpectra::handTo(Batch& batch) const
{
    if (batch.references > 0) {
        m_card->get(m_a.get(), batch.a);
        m_card->get(m_b, batch.b);
        m_card->get(m_z, batch.z);
        return;
    }
    static_cast<Pages&>(batch) = m_card->lend(
        {m_shape, pagesFrom(m_a.get(), m_shape, m_shape.columns), pagesFrom(m_b, m_shape, m_shape.outputs)});
    batch.owner = m_a;
}

Buffer<Complex> valuesAt(const Batch& spectra, const SamplesOnCard* card, bool ofA,
                         std::span<const std::size_t> lines, std::span<const std::size_t> places)
{
    Buffer<Complex> values(lines.size() * places.size());
    ArrayPlaces arrays(holderOf(spectra, card));
    arrays.run(PickValues{firstValueOf(spectra, ofA), ofA ? spectra.aPerPage() : spectra.bPerPage(),
                          arrays.given(lines), arrays.given(places), places.size(),
                          arrays.wanted<Pair<double>>(values)},
               values.size());
    arrays.collect();
    return values;
}

Buffer<double> powersAt(const Batch& spectra, const SamplesOnCard* card, std::span<const std::size_t> places)
{
    Buffer<double> powers(spectra.shape.pages);
    ArrayPlaces arrays(holderOf(spectra, card));
    arrays.run(SumPowers{firstValueOf(spectra, false), spectra.bPerPage(), arrays.given(places),
                         places.size(), arrays.wanted<double>(powers)},
               powers.size());
    arrays.collect();
    return powers;
}

} // namespace pagefit
