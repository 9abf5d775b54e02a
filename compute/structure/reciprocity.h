#pragma once

#include "compute/response/response.h"

/// What must hold of any passive structure at rest: a force does work on its own point, and the response from
/// one point to another is that of the way back. Both take forces as inputs and motions as outputs.
namespace pagefit {

/// Of the points that are both input and output.
[[nodiscard]] std::vector<Finding> judgeDrivingPoints(const Response& response);

/// Where only one side has points, those of the other side's channels, if the two laws single them out. That
/// takes at least two such channels. Returns a sentence on what it did, or nothing.
[[nodiscard]] std::optional<std::string> placeReferences(Response& response);

} // namespace pagefit
