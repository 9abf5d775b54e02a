#pragma once

#include "compute/modal/identify.h"

namespace pagefit::modal {

/// Gravest first.
[[nodiscard]] std::vector<Finding> diagnoseModel(const Response& response, const ModelOptions& options,
                                                 const Measured& data, const Identified& found,
                                                 const Model& model);

} // namespace pagefit::modal
