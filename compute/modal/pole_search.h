#pragma once

#include "compute/modal/pole_problem.h"

namespace pagefit {

/// Grows a model by pairs of poles, and prunes it while BIC improves. It leaves the problem with weights that
/// trust no stretch more than the model fits it. `advance` hears how far it is, from 0 to 1.
[[nodiscard]] PoleSet searchPoles(PoleProblem& problem, std::size_t maxOrder,
                                  const std::function<void(double)>& advance);

/// The same from given poles, which keep their number and their kinds.
[[nodiscard]] PoleSet refitPoles(PoleProblem& problem, const std::vector<Complex>& poles);

/// How many lines make one independent value: 1 + twice the sum of the residual's correlations along them.
[[nodiscard]] double correlatedLines(const PoleProblem& problem, const PoleSet& set);

/// The lines on each side over which a level of misfit is taken.
inline constexpr std::size_t misfitReach = 10;

} // namespace pagefit
