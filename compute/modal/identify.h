#pragma once

#include "compute/modal/explained.h"
#include "compute/modal/measured.h"
#include "compute/modal/search/moving_poles.h"

namespace pagefit::modal {

inline constexpr std::string_view modelStage = "Fitting the model";

/// The finished fit, and what the search met on its way.
struct Identified : Explained {
    std::vector<MovingPole> moving;
    double unaskedDelay = 0;      ///< that the data have, and the model may not
    bool delayFitsBetter = false; ///< clearly, than the poles that stand for it
    bool wouldBeUnstable = false; ///< as in Outline
    bool looksConjugated = false;
};

/// Runs the stages that docs/modes.md lists. It changes the weights where the response states no noise, and
/// the values where a pole moves. `shift` is the decay that a window added.
[[nodiscard]] Identified identify(Measured& data, const ModelOptions& options, double shift,
                                  const Progress& progress);

} // namespace pagefit::modal
