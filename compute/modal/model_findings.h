#pragma once

#include "compute/modal/curves.h"
#include "compute/modal/model.h"

namespace pagefit {

/// Gravest first. `correlated` is the number of lines that share a residual.
[[nodiscard]] std::vector<Finding> diagnoseModel(const Response& response, const ModelOptions& options,
                                                 const Curves& data, const Model& model, double correlated);

} // namespace pagefit
