#pragma once

#include "compute/modal/fitting/curves.h"
#include "compute/modal/model_options.h"
#include "compute/response/response.h"

namespace pagefit::modal {

/// A response as curves, and the way back. Each channel is scaled so that its usual values are near 1.
struct Measured {
    Curves curves;
    std::vector<std::size_t> lines; ///< of the response, by frequency
    double top = 1;                 ///< the highest frequency in rad/s, and the unit of all others
    bool exchanged = false;         ///< whether the curves' inputs are the response's outputs
    Vector inputScale;              ///< of the curves' inputs
    Vector outputScale;
    bool hasNoise = false; ///< otherwise the weights come from the roughness
    std::size_t emptyEntries = 0;

    /// Where an entry of the curves lies within a line of the response.
    [[nodiscard]] std::size_t placeOf(Index entry) const
    {
        return exchanged ? entry % curves.inputs * curves.outputs() + entry / curves.inputs : entry;
    }
    [[nodiscard]] double scaleOf(Index entry) const
    {
        return inputScale[entry % curves.inputs] * outputScale[entry / curves.inputs];
    }
};

/// Throws InputError where the response is too small or too large for a model, or has no phase.
[[nodiscard]] Measured measuredOf(const Response& response, const ModelOptions& options);

} // namespace pagefit::modal
