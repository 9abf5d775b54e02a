#include "compute/findings/examination.h"

#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/findings/page_sample.h"
#include "compute/findings/residuals.h"

#include <atomic>
#include <mutex>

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

struct Examination::Known {
    /// The first thread that asks for the value makes it.
    template <class Value>
    class OnDemand {
    public:
        template <class Make>
        [[nodiscard]] const Value& get(Make make)
        {
            if (!m_made) {
                const std::scoped_lock lock(m_making);
                if (!m_made)
                    m_value.emplace(make());
                m_made = true;
            }
            return *m_value;
        }

    private:
        std::atomic<bool> m_made = false;
        std::mutex m_making;
        std::optional<Value> m_value;
    };

    OnDemand<PageSample> sample;
    OnDemand<std::vector<std::size_t>> curve;
    OnDemand<std::vector<std::size_t>> repeats;
    OnDemand<std::vector<double>> bands;
};

Examination::Examination(const Batch& pages, const Fit& answer)
    : batch(pages), fit(answer), findings(pages.findings), m_known(std::make_shared<Known>())
{
    findings.insert(findings.end(), fit.summary.findings.begin(), fit.summary.findings.end());
}

const PageSample& Examination::sample()
{
    return m_known->sample.get([&] {
        const bool comparable = !rowsAre(Subject::Lines) &&
                                fit.summary.relres.pages >= (method() != nullptr ? 1 : leastPooledPages);
        return comparable ? PageSample(batch, fit)
                          : PageSample(batch, fit, std::span<const std::size_t>(), 0);
    });
}

const std::vector<std::size_t>& Examination::curve()
{
    return m_known->curve.get([&] {
        std::vector<std::size_t> pages = batch.hasAxis ? soundPages(fit) : std::vector<std::size_t>();
        if (pages.size() < leastPooledPages || !(method() != nullptr || runsSmoothly(batch, fit, pages)))
            pages.clear();
        return pages;
    });
}

const std::vector<std::size_t>& Examination::repeats()
{
    return m_known->repeats.get([&] {
        // The powers of a polynomial's variable are alike from row to row, too. Spectra are complex.
        const auto& pages = sample().pages;
        const bool spectra = !pages.empty() && !pages[pages.size() / 2].a.imag().isZero(0);
        std::vector<std::size_t> numbers = spectra ? sample().realisations() : std::vector<std::size_t>();
        if (spectra && 2 * (numbers.back() + 1) > fit.shape.rows - fit.options.excludedRows.size())
            numbers.clear();
        return numbers;
    });
}

const std::vector<double>& Examination::bands()
{
    return m_known->bands.get([&] { return pooledBands(batch, fit); });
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
