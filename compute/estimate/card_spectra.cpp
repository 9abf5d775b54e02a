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
        for (const SampleArray& channel : role) {
            const double* const samples = channel.onCard();
            for (const Excerpt& row : cut.rows)
                rows.push_back(samples + study.recording.indexOf(row));
        }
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

PagePlaces placesIn(const Batch& spectra, bool ofA, std::vector<std::size_t> places)
{
    const void* const first =
        spectra.view ? (ofA ? spectra.view->a : spectra.view->b).data : (ofA ? spectra.a : spectra.b).data();
    return {first, ofA ? spectra.aPerPage() : spectra.bPerPage(), std::move(places)};
}

std::vector<Buffer<Complex>> valuesAt(CardQueue* card, std::span<const PagePlaces> sources,
                                      std::span<const std::size_t> pages)
{
    std::vector<Buffer<Complex>> all(sources.size());
    ArrayPlaces arrays(card);
    const std::size_t* const chosen = arrays.given(pages);
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const auto& [first, pageStride, places] = sources[index];
        all[index].resize(pages.size() * places.size());
        arrays.run(PickValues{static_cast<const Pair<double>*>(first), pageStride, chosen,
                              arrays.given(places), places.size(), arrays.wanted<Pair<double>>(all[index])},
                   all[index].size());
    }
    arrays.collect();
    return all;
}

Buffer<double> powersAt(CardQueue* card, const PagePlaces& source, std::size_t pages)
{
    Buffer<double> powers(pages);
    ArrayPlaces arrays(card);
    arrays.run(SumPowers{static_cast<const Pair<double>*>(source.first), source.pageStride,
                         arrays.given(source.places), source.places.size(), arrays.wanted<double>(powers)},
               powers.size());
    arrays.collect();
    return powers;
}

} // namespace pagefit
