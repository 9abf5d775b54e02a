#pragma once

#include "compute/estimate/local/run_spectra.h"
#include "compute/pages/fit.h"

namespace pagefit {

struct LocalFit {
    Fit fit;                                ///< a page for each place, with no rows
    std::vector<Eigen::MatrixXcd> residual; ///< of the outputs, on the lines of each piece
};

/// The lines on each side that leave the fullest model enough degrees of freedom; 0 where the pieces are too
/// short.
[[nodiscard]] double narrowestHalfWidth(const Recording& recording, std::span<const Excerpt> pieces);

/// The complex products that fitting a recording takes at most, about.
[[nodiscard]] double localWork(const Recording& recording);

/// At each place, in lines of the longest run, takes the best of polynomial and rational models at several
/// widths (local_model.h). In a closed loop the inputs and outputs are fitted on the references, and X is
/// their ratio.
[[nodiscard]] LocalFit fitLocally(const Recording& recording, const RunSpectra& spectra,
                                  std::span<const double> places, const Progress& progress);

} // namespace pagefit
