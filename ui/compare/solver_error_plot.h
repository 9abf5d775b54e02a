#pragma once

#include "compute/verify/accuracy/comparison.h"
#include "ui/plots/plot.h"

namespace pagefit {

/// The error of each page for some solvers, over the band of errors that rounding explains.
class SolverErrorPlot : public Plot {
public:
    explicit SolverErrorPlot(Document& document);

    /// `scores` are indices into the comparison's, which belongs to the open dataset or is null.
    void setComparison(std::shared_ptr<const Comparison> comparison, std::vector<std::size_t> scores);
    [[nodiscard]] bool hasData() const override;

protected:
    void rebuild() override;
    [[nodiscard]] QString emptyText() const override;

private:
    std::shared_ptr<const Comparison> m_comparison;
    std::vector<std::size_t> m_scores;
};

} // namespace pagefit
