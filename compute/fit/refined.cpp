#include "compute/fit/refined.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/fit/excited.h"
#include "compute/pages/exclusion.h"
#include "compute/pages/page_block.h"
#include "compute/pages/provenance.h"

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

std::size_t nearestOn(std::span<const double> axis, double value)
{
    const auto above = std::ranges::lower_bound(axis, value);
    const bool below =
        above == axis.end() || (above != axis.begin() && value - *(above - 1) < *above - value);
    return static_cast<std::size_t>(above - axis.begin()) - (below ? 1 : 0);
}

/// B += A (X of `page` - X of `less`), for the rows of one line.
void addResponse(const Fit& fit, std::size_t page, std::optional<std::size_t> less, std::size_t rows,
                 const Complex* a, Complex* b)
{
    for (std::size_t output = 0; output < fit.shape.outputs; ++output)
        for (std::size_t input = 0; input < fit.shape.columns; ++input) {
            const Complex x =
                fit.x[fit.entry(page, input, output)] - (less ? fit.x[fit.entry(*less, input, output)] : 0);
            for (std::size_t row = 0; row < rows; ++row) {
                const Complex value = a[input * rows + row];
                b[output * rows + row] += Complex(value.real() * x.real() - value.imag() * x.imag(),
                                                  value.real() * x.imag() + value.imag() * x.real());
            }
        }
}

void readRefinedPages(const RefinedAnswer& answer, PageRange range, std::span<Complex> a,
                      std::span<Complex> b)
{
    const Batch& from = answer.rows;
    const auto lineOf = [&](std::size_t page) { return nearestOn(from.axis, answer.axis[page]); };
    const std::size_t rows = from.shape.rows;
    for (std::size_t page = range.first; page < range.end();) {
        // Rows on a card come over a few megabytes at a time.
        const std::size_t first = lineOf(page);
        const std::size_t count =
            std::min(lineOf(range.end() - 1) + 1 - first, from.readPages ? from.pagesPerRead : SIZE_MAX);
        withBlock(from, {first, count}, [&](const PageBlock& block) {
            for (; page < range.end() && lineOf(page) < first + count; ++page) {
                const std::size_t line = lineOf(page);
                Complex* const inputs = &a[(page - range.first) * from.aPerPage()];
                Complex* const outputs = &b[(page - range.first) * from.bPerPage()];
                std::copy_n(block.a.values(line - first), from.aPerPage(), inputs);
                std::copy_n(block.b.values(line - first), from.bPerPage(), outputs);
                addResponse(answer.fit, page, nearestOn(answer.axis, from.axis[line]), rows, inputs, outputs);
            }
        });
    }
}

/// The pages of an answer that the user has kept.
Fit keptPages(const Fit& all, const Batch& batch)
{
    Fit fit{.shape = batch.shape, .summary = all.summary};
    const auto keep = [&]<class Values>(Values Fit::*member) {
        const std::size_t each = (all.*member).size() / all.shape.pages;
        (fit.*member).resize(each * batch.shape.pages);
        parallelFor(batch.shape.pages, 65536 / (each + 1), [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page)
                std::copy_n((all.*member).data() + (batch.pageNumbers[page] - 1) * each, each,
                            (fit.*member).data() + page * each);
        });
    };
    std::apply([&](auto... member) { (keep(member), ...); },
               std::tuple(&Fit::x, &Fit::standardError, &Fit::relres, &Fit::cond, &Fit::backwardError,
                          &Fit::errorBound, &Fit::rank, &Fit::status, &Fit::columnNorm, &Fit::dominantRow,
                          &Fit::excited, &Fit::freedom, &Fit::onReferences, &Fit::onReferencesError));
    return fit;
}

class RefinedEstimator : public Estimator {
public:
    RefinedEstimator(const Batch& batch, std::shared_ptr<const RefinedAnswer> whole, Refine refine)
        : m_batch(batch), m_whole(std::move(whole)), m_answer(m_whole), m_refine(std::move(refine))
    {
    }

    [[nodiscard]] const Pages& typicalPages() const override { return m_whole->rows; }

    [[nodiscard]] Fit fit(const MakeSolver& makeSolver, const FitOptions& options,
                          const Progress& progress) override
    {
        if (options.autoWeights || options.errors != ErrorSource::Noise)
            throw InputError("Local models weigh no experiments, and their bands cover distortion already.",
                             {{"Do without", {{"weights", "none"}, {"errors", "noise"}}},
                              {"Use segments", {{"method", "segments"}}}});
        if (options.excludedRows != m_excluded) {
            m_answer = exclusionFlags(m_batch, options.excludedRows).empty()
                           ? m_whole
                           : std::make_shared<const RefinedAnswer>(m_refine(options.excludedRows, progress));
            m_excluded = options.excludedRows;
        }
        Fit fit = keptPages(m_answer->fit, m_batch);
        fit.options = options;
        applyBands(m_batch, options, fit.excited);

        const Batch& rows = m_answer->rows;
        FitOptions ofRows = options;
        // The band may lie between two coarse lines.
        if (options.band)
            ofRows.band = {options.band->low - rows.axis[1] / 2, options.band->high + rows.axis[1] / 2};
        const std::unique_ptr<Estimator> estimator = estimatorFor(rows);
        Fit evidence = estimator->fit(makeSolver, ofRows, progress);
        summarise(rows, evidence);
        if (options.outliers == OutlierMode::Reject && evidence.summary.counts.outliers > 0) {
            ofRows.outliers = OutlierMode::Off;
            correct(evidence, estimator->fit(makeSolver, ofRows, progress), fit);
        }
        takeOver(std::move(evidence), fit);
        return fit;
    }

private:
    [[nodiscard]] std::size_t lineOf(std::size_t page) const
    {
        return nearestOn(m_whole->rows.axis, m_batch.axis[page]);
    }
    [[nodiscard]] std::size_t pageOf(std::size_t line) const
    {
        return nearestOn(m_batch.axis, m_whole->rows.axis[line]);
    }

    /// Moves X by as much as rejecting the outliers moves the fit of the rows.
    void correct(const Fit& without, const Fit& with, Fit& fit) const
    {
        for (std::size_t page = 0; page < fit.shape.pages; ++page)
            for (std::size_t entry = 0, line = lineOf(page);
                 entry < fit.entry(1, 0, 0) && without.status[line] == PageStatus::Ok; ++entry)
                fit.x[fit.entry(page, 0, 0) + entry] +=
                    without.x[with.entry(line, 0, 0) + entry] - with.x[with.entry(line, 0, 0) + entry];
    }

    /// What the rows show, moved to the answer's pages.
    void takeOver(Fit evidence, Fit& fit) const
    {
        const std::size_t m = fit.shape.rows;
        fit.solverSeconds = evidence.solverSeconds;
        if (!evidence.score.empty()) {
            fit.score.resize(fit.shape.pages * m);
            fit.outlier.assign(fit.score.size(), 0);
            for (std::size_t page = 0; page < fit.shape.pages; ++page) {
                const std::size_t line = lineOf(page);
                std::copy_n(&evidence.score[line * m], m, &fit.score[page * m]);
                if (pageOf(line) == page)
                    std::copy_n(&evidence.outlier[line * m], m, &fit.outlier[page * m]);
            }
        }
        Summary& summary = evidence.summary;
        summary.counts.outliers = static_cast<std::size_t>(std::ranges::count(fit.outlier, 1));
        const auto move = [&](std::vector<Cell>& cells) {
            for (Cell& cell : cells)
                cell.page = pageOf(cell.page);
        };
        move(summary.marked.worst);
        if (summary.search.page)
            summary.search.page = pageOf(*summary.search.page);
        for (Finding& finding : summary.findings) {
            move(finding.evidence.cells);
            for (std::size_t& page : finding.evidence.pages)
                page = pageOf(page);
        }
        summary.findings.insert(summary.findings.end(), fit.summary.findings.begin(),
                                fit.summary.findings.end());
        fit.summary = std::move(summary);
    }

    const Batch& m_batch;
    std::shared_ptr<const RefinedAnswer> m_whole;
    std::shared_ptr<const RefinedAnswer> m_answer; ///< without m_excluded
    std::set<std::size_t> m_excluded;
    Refine m_refine;
};

} // namespace

std::vector<std::size_t> pagesOfLines(const RefinedAnswer& answer)
{
    std::vector<std::size_t> pages(answer.rows.shape.pages);
    parallelFor(pages.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line)
            pages[line] = nearestOn(answer.axis, answer.rows.axis[line]);
    });
    return pages;
}

void addAnswerToRows(RefinedAnswer& answer)
{
    Batch& rows = answer.rows;
    const std::vector<std::size_t> pages = pagesOfLines(answer);
    parallelFor(rows.shape.pages, 64, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line)
            addResponse(answer.fit, pages[line], {}, rows.shape.rows, &rows.a[line * rows.aPerPage()],
                        &rows.b[line * rows.bPerPage()]);
    });
}

void describeEvidence(RefinedAnswer& answer)
{
    const std::vector<std::size_t> pages = pagesOfLines(answer);
    Provenance provenance{
        .method = "local", .rows = Subject::Stretches, .driven = std::vector<std::uint8_t>(pages.size())};
    // The line at 0 Hz holds what is left of the offsets.
    for (std::size_t line = 1; line < pages.size(); ++line)
        provenance.driven[line] = answer.fit.excited[pages[line]];
    answer.rows.provenance = std::make_shared<Provenance>(std::move(provenance));
}

Batch refinedBatch(RefinedAnswer whole, Refine refine)
{
    const auto answer = std::make_shared<const RefinedAnswer>(std::move(whole));
    const Batch& rows = answer->rows;
    Batch batch =
        describeBatch({rows.shape.rows, rows.shape.columns, rows.shape.outputs, answer->axis.size()});
    batch.axis = answer->axis;
    batch.hasAxis = true;
    batch.axisChannel = rows.axisChannel;
    batch.inputs = rows.inputs;
    batch.outputs = rows.outputs;
    batch.rowOrigins = rows.rowOrigins;
    batch.references = rows.references;
    // A few megabytes at a time.
    batch.pagesPerRead = (std::size_t{1} << 18U) / (rows.aPerPage() + rows.bPerPage()) + 1;
    batch.readPages = [answer](PageRange range, std::span<Complex> a, std::span<Complex> b) {
        readRefinedPages(*answer, range, a, b);
    };
    batch.makeEstimator = [answer, refine = std::move(refine)](const Batch& pages) {
        return std::make_unique<RefinedEstimator>(pages, answer, refine);
    };
    return batch;
}

} // namespace pagefit
