#include "ui/compare/solver_error_plot.h"

#include "ui/plots/trace_line.h"
#include "ui/style/text.h"

namespace pagefit {

SolverErrorPlot::SolverErrorPlot(Document& document) : Plot(document, "Error of each page", "solver_errors")
{
}

void SolverErrorPlot::setComparison(std::shared_ptr<const Comparison> comparison,
                                    std::vector<std::size_t> scores)
{
    m_comparison = std::move(comparison);
    m_scores = std::move(scores);
    refresh();
}

bool SolverErrorPlot::hasData() const
{
    return std::ranges::any_of(
        m_scores, [&](std::size_t index) { return !std::isnan(m_comparison->scores[index].maxError); });
}

QString SolverErrorPlot::emptyText() const
{
    if (m_comparison == nullptr)
        return "Click Compare to see each page's error beside what its condition allows.";
    return m_scores.empty() ? "Select a solver that has run. Hold Ctrl to select several."
                            : "No page has both an answer and a single right one to measure it against.";
}

void SolverErrorPlot::rebuild()
{
    linkPageAxis(xAxis);
    setLogarithmic(yAxis, true);
    yAxis->setLabel("relative error of X");

    Extent extent;
    const auto add = [&](const std::vector<double>& values, const QString& name, const QColor& colour) {
        auto trace =
            std::make_shared<Trace>(document().view().axis(), [&](std::size_t page) { return values[page]; });
        extent.include(addLogTrace(axisRect(), trace, name, colour));
        return trace;
    };

    // All solvers of one precision share a limit.
    std::set<bool> limitsDrawn;
    const auto zero = std::make_shared<Trace>(document().view().axis(), [](std::size_t) { return 0.0; });
    for (const std::size_t index : m_scores) {
        const SolverScore& score = m_comparison->scores[index];
        if (!limitsDrawn.insert(score.singlePrecision).second)
            continue;
        const QColor colour = score.singlePrecision ? theme().mutedText : theme().greyed;
        const auto limit =
            add(score.allowed, score.singlePrecision ? "allowed in single" : "allowed", colour);
        addTrace(axisRect(), limit, {}, withAlpha(theme().greyed, 0.2))->fillDownTo(zero);
    }
    for (std::size_t shown = 0; shown < m_scores.size(); ++shown) {
        const SolverScore& score = m_comparison->scores[m_scores[shown]];
        add(score.error, toQString(score.name), theme().series(shown));
    }
    extent.include(std::min(extent.low, 1e-16));
    setHome(yAxis, extent);
}

} // namespace pagefit
