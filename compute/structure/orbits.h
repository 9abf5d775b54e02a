#pragma once

#include "compute/response/response.h"

namespace pagefit {

/// The response as its shapes see it. Of a rotor whose outputs have no points, each plane is a node that
/// moves along X and Y, and any other output one that moves along the shaft. A rotor is what has a speed, or
/// `typedPlanes`. Throws InputError as planesOf() does.
[[nodiscard]] Response withPlanesAsNodes(Response response, std::span<const std::string> typedPlanes);

} // namespace pagefit
