#pragma once

#include "compute/base/order_statistics.h"
#include "compute/pages/fit.h"
#include "compute/pages/provenance.h"

#include <algorithm>
#include <map>

namespace pagefit {

struct PageSample;

/// Fewer pages than this say too little about the rows: each one's noise would be unsure by over a fifth.
inline constexpr std::size_t leastPooledPages = 24;
/// Among this many rows, one that is off makes a tenth of the residual of all.
inline constexpr std::size_t fewRows = 12;
/// From this share on, X is wrong in a way that anyone sees in a plot.
inline constexpr double plainlyWrong = 10 * negligibleEffect;

/// A fit under diagnosis, and what the tests so far have found. Copies share what is worked out on demand,
/// and each may go to a thread of its own.
class Examination {
public:
    Examination(const Batch& pages, const Fit& answer);

    const Batch& batch;
    const Fit& fit;
    std::vector<Finding> findings;

    void add(Finding finding) { findings.push_back(std::move(finding)); }
    void add(Finding finding, double effect)
    {
        finding.effect = effect;
        add(std::move(finding));
    }
    /// Whether there are more experiments than inputs.
    [[nodiscard]] bool hasFreedom() const
    {
        return fit.shape.rows - fit.options.excludedRows.size() > fit.shape.columns ||
               rowsAre(Subject::Lines);
    }

    [[nodiscard]] const Provenance* method() const { return methodOf(batch); }
    [[nodiscard]] bool rowsAre(Subject kind) const { return method() != nullptr && method()->rows == kind; }
    /// Empty where the rows are no experiments, or too few pages could be compared.
    [[nodiscard]] const PageSample& sample();
    /// The sound, excited pages in order, if X runs smoothly through them along an axis; otherwise none.
    [[nodiscard]] const std::vector<std::size_t>& curve();
    /// PageSample::realisations(), if most rows repeat another; otherwise none.
    [[nodiscard]] const std::vector<std::size_t>& repeats();

    /// pooledBands()
    [[nodiscard]] const std::vector<double>& bands();
    /// Of what moves X by this share.
    [[nodiscard]] Severity severityOf(double effect);

    /// Excludes these rows too.
    [[nodiscard]] Remedy excluding(std::span<const std::size_t> rows) const;
    /// Another method, with its own cut.
    [[nodiscard]] Remedy usingMethod(std::string label, std::string name) const;

private:
    struct Known;

    std::shared_ptr<Known> m_known;
};

/// For each row, the pages on which something was seen in it.
struct RowSightings {
    std::map<std::size_t, std::vector<std::size_t>> pagesOfRow;

    /// The row seen most often, with its pages.
    [[nodiscard]] Evidence mostSighted() const;
};

} // namespace pagefit
