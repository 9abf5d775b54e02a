#pragma once

#include "compute/pages/provenance.h"
#include "io/run/run.h"
#include "ui/reduce/envelope.h"
#include "ui/reduce/reductions.h"

#include <QString>

/// What workers hand to the window. Nothing here changes afterwards, so any thread may hold and read it.
namespace pagefit {

struct SeriesPlan;

/// An open measurement.
struct OpenDataset {
    QString title;                        ///< the file's name, or the example's
    std::shared_ptr<const Source> source; ///< null for an example that was made as a batch
    Input input;
    std::shared_ptr<const PageAxis> axis;
    std::vector<Envelope> envelopes; ///< of a recording's inputs, outputs and references
    double hertzPerKey = 0;          ///< 0 unless the plots run along frequencies

    [[nodiscard]] const Batch& batch() const { return input.batch; }
    /// Whether the files hold a response, and no measurement.
    [[nodiscard]] bool isFinished() const { return input.finished != nullptr; }
    [[nodiscard]] bool hasExperiments() const { return !isFinished(); }
    /// Weights, H2 and Hv are for a fit of rows, which local models are not.
    [[nodiscard]] bool fitsRows() const
    {
        return !isFinished() && (!batch().provenance || batch().provenance->rows != Subject::Lines);
    }
    /// Without one of its rows, a Toeplitz matrix is no longer one.
    [[nodiscard]] bool canExcludeRows() const { return hasExperiments() && !batch().toeplitz; }
};

/// The fit that a refit took the place of.
struct EarlierFit {
    FitOptions options;
    CoveredStatistics statistics;
};

/// An outcome with what the window derives from it. Of a finished response, that is nothing.
struct Solution : Outcome {
    std::shared_ptr<const OpenDataset> dataset;
    std::optional<Reductions> reduced; ///< set on every fit that is shown
    std::optional<EarlierFit> before;
    QString device;          ///< the name of the card, or else of the solver
    double plainSeconds = 0; ///< of this solver's fit without the outlier search
    bool preview = false;    ///< the outlier search is still to come

    /// Whether the verdict names a row as unsound. A suspect that another finding explains is spared.
    [[nodiscard]] bool blames(std::size_t row) const
    {
        return std::ranges::any_of(response.findings, [&](const Finding& finding) {
            return !finding.folded &&
                   (finding.kind == FindingKind::Suspect || finding.kind == FindingKind::Groups) &&
                   std::ranges::count(finding.evidence.rows, row) > 0;
        });
    }
};

/// Simulated data that the window offers.
struct ExampleEntry {
    QString title;
    QString description;
    /// Runs on a worker, and fills OpenDataset::input and, where there is one, OpenDataset::source.
    std::function<OpenDataset(const Progress&)> make;
    std::function<SeriesPlan(const Progress&)> makeSeries = {}; ///< in place of that
};

} // namespace pagefit
