#pragma once

#include "compute/solve/batch_driver.h"

namespace pagefit {

/// Makes the solver that the fitter has chosen, for pages of any shape.
using MakeSolver = std::function<std::unique_ptr<Solver>(const Pages& pages)>;

/// The way from one batch to its answer: a plain fit, or several fits of pages derived from it.
/// It is asked again and again with other options and the same solver, so it may keep what it has made.
class Estimator {
public:
    virtual ~Estimator() = default;

    /// Pages like those that will take most of the work. They decide which solver suits.
    [[nodiscard]] virtual const Pages& typicalPages() const = 0;

    /// Fills all of a fit but the counts and statistics. It may add findings of its own.
    [[nodiscard]] virtual Fit fit(const MakeSolver& makeSolver, const FitOptions& options,
                                  const Progress& progress) = 0;
};

/// Fits each page as it stands, finds the excited ones, and searches them for outliers.
class LeastSquares : public Estimator {
public:
    /// The batch must outlive the estimator.
    explicit LeastSquares(const Batch& batch) : m_batch(batch) {}

    [[nodiscard]] const Batch& typicalPages() const override { return m_batch; }
    [[nodiscard]] Fit fit(const MakeSolver& makeSolver, const FitOptions& options,
                          const Progress& progress) override;

private:
    const Batch& m_batch;
    std::optional<BatchDriver> m_driver;
};

/// The batch's own, or else least squares.
[[nodiscard]] std::unique_ptr<Estimator> estimatorFor(const Batch& batch);

/// Adds the counts, the statistics and the findings to what an estimator has filled.
void summarise(const Batch& batch, Fit& fit, std::span<const FindingKind> only = {});

/// Gives each output of each page its rows less its columns.
void countFreedom(Fit& fit);

} // namespace pagefit
