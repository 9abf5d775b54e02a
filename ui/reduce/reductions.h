#pragma once

#include "compute/base/progress.h"
#include "compute/findings/marked_cells.h"
#include "compute/findings/residuals.h"
#include "ui/reduce/cell_map.h"
#include "ui/reduce/trace.h"

#include <mutex>

namespace pagefit {

/// A line of the residual plot in per cent, with its values sorted so that a histogram is quick at any zoom.
class ResidualLine {
public:
    ResidualLine() = default;
    ResidualLine(std::string name, std::shared_ptr<const Trace> trace);

    [[nodiscard]] const std::string& name() const { return m_name; }
    [[nodiscard]] const std::shared_ptr<const Trace>& trace() const { return m_trace; }
    /// The pages with a value from `low` to below `high`.
    [[nodiscard]] std::size_t count(double low, double high, PageCover cover) const;

private:
    std::string m_name;
    std::shared_ptr<const Trace> m_trace;
    std::vector<double> m_excited;
    std::vector<double> m_unexcited;
};

struct CoveredStatistics {
    ResidualStatistics excited;
    ResidualStatistics all;

    [[nodiscard]] const ResidualStatistics& over(PageCover cover) const
    {
        return cover == PageCover::All ? all : excited;
    }
};

/// All that is derived from a fit in order to show it, worked out on every core. It borrows the fit
/// and the batch.
class Reductions {
public:
    Reductions(const Batch& batch, const Fit& fit, const std::shared_ptr<const PageAxis>& axis,
               const Progress& progress = {});
    Reductions(const Reductions&) = delete;
    Reductions& operator=(const Reductions&) = delete;

    /// With more outputs than this, `residuals` has only the worst and the best of each page.
    static constexpr std::size_t mostResidualLines = 16;

    std::vector<ResidualLine> residuals;
    CoveredStatistics statistics;
    std::optional<std::size_t> worstPage; ///< by residual, among excited pages
    /// The one to show first: that one, unless it is only noise, and else the one with the strongest
    /// response.
    std::size_t tellingPage = 0;

    /// Maps that are too quick to notice wait for the first call, which spares a refit those that nobody
    /// sees.
    [[nodiscard]] const CellMap<float>& errors(const Progress& progress = {}) const;
    bool hasScores = false; ///< the next two need an outlier search that judged a page
    [[nodiscard]] const CellMap<float>& scores() const;
    [[nodiscard]] const CellMap<std::uint8_t>& marks() const;

private:
    const Batch& m_batch;
    const Fit& m_fit;
    std::shared_ptr<const PageAxis> m_axis;
    mutable std::mutex m_mutex;
    mutable Buffer<float> m_errorCells;
    mutable std::optional<CellMap<float>> m_errors;
    mutable std::optional<CellMap<float>> m_scores;
    mutable std::optional<CellMap<std::uint8_t>> m_marks;
};

} // namespace pagefit
