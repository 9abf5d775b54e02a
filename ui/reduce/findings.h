#pragma once

#include "compute/base/progress.h"
#include "ui/reduce/cell_map.h"
#include "ui/reduce/marked_cells.h"
#include "ui/reduce/trace.h"

namespace pagefit {

/// A line of the residual plot in per cent, with its values sorted so that a histogram is quick at any zoom.
class ResidualLine {
public:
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

/// All that is derived from a fit in order to show it, worked out on every core. It borrows the fit.
struct Findings {
    Findings(const Batch& batch, const Fit& fit, const std::shared_ptr<const PageAxis>& axis,
             const Progress& progress = {});
    Findings(const Findings&) = delete;
    Findings& operator=(const Findings&) = delete;

    /// With more outputs than this, `residuals` has only the worst and the best of each page.
    static constexpr std::size_t mostResidualLines = 16;

    std::vector<ResidualLine> residuals;
    CoveredStatistics statistics;
    std::vector<std::size_t> noisy;
    std::optional<std::size_t> worstPage;                           ///< by residual, among excited pages
    double fewestDigits = std::numeric_limits<double>::quiet_NaN(); ///< on a sound, excited page

    std::vector<std::size_t> failed;
    std::vector<std::size_t> rankDeficient;
    std::vector<std::size_t> nonFinite;
    std::optional<std::size_t> nonFiniteRow; ///< the one row that holds every NaN and Inf, if it is so

    Buffer<float> errorCells;
    std::optional<CellMap<float>> errors;
    /// These need an outlier search that judged a page.
    std::optional<CellMap<float>> scores;
    std::optional<CellMap<std::uint8_t>> marks;
    MarkedCells marked;
};

} // namespace pagefit
