#pragma once

#include "compute/estimate/local/run_spectra.h"
#include "compute/pages/fit.h"

namespace pagefit {

/// The lines on each side that leave the fullest model enough degrees of freedom; 0 where the pieces are too
/// short.
[[nodiscard]] double narrowestHalfWidth(const Recording& recording, std::span<const Excerpt> pieces);

/// The complex products that fitting a recording takes at most, about.
[[nodiscard]] double localWork(const Recording& recording);

/// Of the transforms of these pieces, there and back, and of the models at these places.
[[nodiscard]] Effort localEffort(const Recording& recording, std::span<const Excerpt> pieces,
                                 std::span<const double> places);

/// A page for each place, in lines of the longest run, with no rows. Each takes the best of polynomial and
/// rational models at several widths (kernel/local_search.h). In a closed loop the inputs and outputs are
/// fitted on the references, and X is their ratio. It works where the spectra lie, and fills their residual.
[[nodiscard]] Fit fitLocally(const Recording& recording, const RunSpectra& spectra,
                             std::span<const double> places, const Progress& progress);

} // namespace pagefit
