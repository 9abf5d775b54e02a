#include "compute/findings/examination.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/findings/page_sample.h"
#include "compute/findings/residuals.h"

namespace pagefit {
namespace {

bool runsSmoothly(const Batch& batch, const Fit& fit, std::span<const std::size_t> pages)
{
    // Unrelated sizes lie this close on about a third of the lines, and those of a curve on all but its
    // peaks.
    constexpr double mostChange = 0.15;
    constexpr double leastSmooth = 0.6;
    std::size_t smooth = 0;
    const std::vector<std::size_t> places = spreadIndices(pages.size() - 1, 256);
    for (const std::size_t place : places) {
        if (!(batch.axis[pages[place]] < batch.axis[pages[place + 1]]))
            return false;
        // By size alone, since a delay turns X quickly.
        double change = 0;
        double size = 0;
        for (std::size_t entry = 0; entry < std::min<std::size_t>(fit.entry(1, 0, 0), 16); ++entry) {
            const double here = std::abs(fit.x[fit.entry(pages[place], 0, 0) + entry]);
            const double next = std::abs(fit.x[fit.entry(pages[place + 1], 0, 0) + entry]);
            change += std::abs(next - here);
            size += here + next;
        }
        smooth += change < mostChange * size ? 1 : 0;
    }
    return shareOf(smooth, places.size()) > leastSmooth;
}

} // namespace

Examination::Examination(const Batch& pages, const Fit& answer)
    : batch(pages), fit(answer), findings(pages.findings)
{
    findings.insert(findings.end(), fit.summary.findings.begin(), fit.summary.findings.end());
}

const PageSample& Examination::sample()
{
    if (!m_sample) {
        const bool comparable = !rowsAre(Subject::Lines) &&
                                fit.summary.relres.pages >= (method() != nullptr ? 1 : leastPooledPages);
        m_sample = comparable ? std::make_shared<PageSample>(batch, fit)
                              : std::make_shared<PageSample>(batch, fit, std::span<const std::size_t>(), 0);
    }
    return *m_sample;
}

const std::vector<std::size_t>& Examination::curve()
{
    if (m_curve)
        return *m_curve;
    std::vector<std::size_t> pages;
    pages.reserve(batch.hasAxis ? fit.shape.pages : 0);
    for (std::size_t page = 0; page < fit.shape.pages && batch.hasAxis; ++page)
        if (fit.excited[page] != 0 && fit.status[page] == PageStatus::Ok)
            pages.push_back(page);
    if (pages.size() < leastPooledPages || !(method() != nullptr || runsSmoothly(batch, fit, pages)))
        pages.clear();
    m_curve = std::make_shared<const std::vector<std::size_t>>(std::move(pages));
    return *m_curve;
}

const std::vector<std::size_t>& Examination::repeats()
{
    if (m_repeats)
        return *m_repeats;
    // The powers of a polynomial's variable are alike from row to row, too. Spectra are complex.
    const auto& pages = sample().pages;
    const bool spectra = !pages.empty() && !pages[pages.size() / 2].a.imag().isZero(0);
    m_repeats = spectra ? sample().realisations() : std::vector<std::size_t>();
    if (spectra && 2 * (m_repeats->back() + 1) > fit.shape.rows - fit.options.excludedRows.size())
        m_repeats->clear();
    return *m_repeats;
}

const std::vector<double>& Examination::bands()
{
    if (m_bands.empty())
        m_bands = pooledBands(batch, fit);
    return m_bands;
}

void Examination::prepare()
{
    parallelFor(2, 1, [&](std::size_t begin, std::size_t end) {
        if (begin == 0)
            std::ignore = repeats();
        if (end == 2) {
            std::ignore = curve();
            std::ignore = bands();
        }
    });
}

Severity Examination::severityOf(double effect)
{
    // A fault widens the bands itself, so they excuse only half of what makes X plainly wrong.
    double band = plainlyWrong / 2;
    for (const double own : bands())
        band = own < band ? own : band;
    return effect < std::max(negligibleEffect, band) ? Severity::Note
           : effect < plainlyWrong                   ? Severity::Caution
                                                     : Severity::Fault;
}

Remedy Examination::excluding(std::span<const std::size_t> rows) const
{
    std::set<std::size_t> excluded = fit.options.excludedRows;
    excluded.insert(rows.begin(), rows.end());
    return {rows.size() == 1 ? "Exclude" : "Exclude them", {{"exclude-rows", numbersText(excluded)}}};
}

Remedy Examination::usingMethod(std::string label, std::string name) const
{
    Remedy remedy{std::move(label), {{"method", std::move(name)}}};
    remedy.edits.insert(remedy.edits.end(), method()->freeCut.begin(), method()->freeCut.end());
    return remedy;
}

Evidence RowSightings::mostSighted() const
{
    const auto most =
        std::ranges::max_element(pagesOfRow, {}, [](const auto& entry) { return entry.second.size(); });
    return most == pagesOfRow.end() ? Evidence() : Evidence{.pages = most->second, .rows = {most->first}};
}

} // namespace pagefit
