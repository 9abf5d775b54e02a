#pragma once

#include "compute/fit.h"
#include "compute/views/page_axis.h"
#include "io/import.h"

#include <QString>

/// What workers hand to the window. Nothing here changes afterwards, so any thread may hold and read it.
namespace pagefit {

struct Findings;

/// An open measurement.
struct Dataset {
    QString title;                        ///< the file's name, or the example's
    std::shared_ptr<const Source> source; ///< null for an example that was made as a batch
    Imported imported;
    std::shared_ptr<const PageAxis> axis;
    double loadSeconds = 0;

    [[nodiscard]] const Batch& batch() const { return imported.batch; }
};

/// A fit with the data and the settings that made it.
struct Solution {
    std::shared_ptr<const Dataset> dataset;
    Analysis analysis;
    Fit fit;
    std::shared_ptr<const Findings> findings;
    double plainSeconds = 0; ///< of this solver's fit without the outlier search
    bool preview = false;    ///< the outlier search is still to come

    [[nodiscard]] const Batch& batch() const { return dataset->batch(); }
};

/// Simulated data that the window offers.
struct Example {
    QString title;
    QString description;
    /// Runs on a worker, and fills Dataset::imported and, where there is one, Dataset::source.
    std::function<Dataset(const Progress&)> make;
};

} // namespace pagefit
