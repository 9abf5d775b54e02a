#pragma once

#include "ui/document/snapshots.h"

namespace pagefit {

/// Makes the solutions of one dataset with one solver, which keeps the data on the GPU between them.
/// Its calls are slow, and belong on one worker.
class Refitter {
public:
    explicit Refitter(const std::shared_ptr<const OpenDataset>& dataset);

    /// A fit without the outlier search is made fit to show, as a preview, only if the search will be slow.
    [[nodiscard]] std::shared_ptr<Solution> fit(Analysis analysis, bool plainly, const Progress& progress);

private:
    std::shared_ptr<const OpenDataset> m_dataset;
    Runner m_runner;
};

/// Whether pages of this shape have the spare rows that an outlier search needs.
[[nodiscard]] bool canSearchOutliers(Shape shape);

} // namespace pagefit
