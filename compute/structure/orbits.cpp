#include "compute/structure/orbits.h"

#include "compute/rotation/whirl.h"
#include "compute/structure/points.h"

#include <algorithm>

namespace pagefit {

Response withPlanesAsNodes(Response response, std::span<const std::string> typedPlanes)
{
    const std::vector<Plane> planes = planesOf(response.outputs, typedPlanes);
    const bool placed =
        hasPoints(response.outputs) && std::ranges::any_of(response.outputs, &Channel::direction);
    if (planes.empty() || placed || (!response.conditions.speed && typedPlanes.empty()))
        return response;
    // The inputs too, or their numbers would pass for driving points.
    for (std::vector<Channel>* side : {&response.inputs, &response.outputs})
        for (Channel& channel : *side)
            setPoint(channel, {});
    int node = 0;
    for (const Plane plane : planes) {
        setPoint(response.outputs[plane.x], {++node, 1});
        setPoint(response.outputs[plane.y], {node, 2});
    }
    for (Channel& output : response.outputs)
        if (output.node == 0)
            setPoint(output, {++node, 3});
    return response;
}

} // namespace pagefit
