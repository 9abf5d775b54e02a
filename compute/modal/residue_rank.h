#pragma once

#include "compute/modal/pole_problem.h"

namespace pagefit {

/// A residue as the sum of products participation shapeᵀ, the strongest first.
struct ResidueFactors {
    std::vector<std::vector<Complex>> participations;
    std::vector<std::vector<Complex>> shapes;
};

/// Gives each residue the least rank that the noise allows, and refits the other coefficients. A simple mode
/// has rank 1: more would put states into the model that no input can reach. `noise` is the variance of a
/// real residual, widened by its correlation. Only the set's coefficients change.
[[nodiscard]] std::vector<ResidueFactors> reduceRanks(PoleSet& set, const Curves& data, std::size_t inputs,
                                                      std::size_t outputs, double noise);

} // namespace pagefit
