#pragma once

#include "compute/pages/fit.h"
#include "compute/pages/provenance.h"
#include "compute/response/response.h"
#include "io/import/import.h"
#include "ui/reduce/envelope.h"
#include "ui/reduce/reductions.h"

#include <QString>

/// What workers hand to the window. Nothing here changes afterwards, so any thread may hold and read it.
namespace pagefit {

/// An open measurement.
struct OpenDataset {
    QString title;                        ///< the file's name, or the example's
    std::shared_ptr<const Source> source; ///< null for an example that was made as a batch
    Input imported;
    std::shared_ptr<const PageAxis> axis;
    std::vector<Envelope> envelopes; ///< of a recording's inputs, outputs and references
    double loadSeconds = 0;
    /// Where the files hold a response, and no measurement. The batch then only describes it, and has no
    /// rows.
    std::shared_ptr<const Response> finished;
    double hertzPerKey = 0; ///< 0 unless the plots run along frequencies

    [[nodiscard]] const Batch& batch() const { return imported.batch; }
    /// False where a method's rows are neighbouring lines, which can be neither suspect nor excluded.
    [[nodiscard]] bool hasExperiments() const
    {
        return !finished && (!batch().provenance || batch().provenance->rows != Subject::Lines);
    }
    /// Without one of its rows, a Toeplitz matrix is no longer one.
    [[nodiscard]] bool canExcludeRows() const { return hasExperiments() && !batch().toeplitz; }
};

/// The fit that a refit took the place of.
struct EarlierFit {
    FitOptions options;
    CoveredStatistics statistics;
};

/// A fit with the data and the settings that made it.
struct Solution {
    std::shared_ptr<const OpenDataset> dataset;
    Analysis analysis;
    Fit fit;
    std::optional<Reductions> reduced; ///< set on every solution that is shown
    std::optional<EarlierFit> before;
    QString device;          ///< the name of the card, or else of the solver
    double plainSeconds = 0; ///< of this solver's fit without the outlier search
    bool preview = false;    ///< the outlier search is still to come

    [[nodiscard]] const Batch& batch() const { return dataset->batch(); }
    /// Whether the verdict names a row as unsound. A suspect that another finding explains is spared.
    [[nodiscard]] bool blames(std::size_t row) const
    {
        return std::ranges::any_of(fit.summary.findings, [&](const Finding& finding) {
            return !finding.folded &&
                   (finding.kind == FindingKind::Suspect || finding.kind == FindingKind::Groups) &&
                   std::ranges::count(finding.evidence.rows, row) > 0;
        });
    }
};

/// Where the response on show comes from: a solution, or else a file. Both are null before the first fit.
struct ResponseSource {
    std::shared_ptr<const OpenDataset> dataset;
    std::shared_ptr<const Solution> solution;
    std::shared_ptr<const Response> finished; ///< the dataset's, with the user's band

    [[nodiscard]] bool exists() const { return solution || finished; }
    bool operator==(const ResponseSource&) const = default;
};

/// Simulated data that the window offers.
struct ExampleEntry {
    QString title;
    QString description;
    /// Runs on a worker, and fills OpenDataset::imported and, where there is one, OpenDataset::source.
    std::function<OpenDataset(const Progress&)> make;
};

} // namespace pagefit
