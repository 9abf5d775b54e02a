#pragma once

#include "compute/response/response.h"

namespace pagefit {

/// What a response gives for a force. Each is the derivative of the one before.
enum class Motion : std::uint8_t { Receptance, Mobility, Accelerance };

/// What a channel's unit tells of it.
struct Mechanical {
    int derivatives = 0; ///< of the displacement or the angle
    double toSi = 1;
    bool turns = false; ///< an angle, or a moment
};

/// Nothing unless the unit is that of a displacement or an angle, or of their first two derivatives.
[[nodiscard]] std::optional<Mechanical> asMotion(const Channel& channel);
/// Nothing unless it is that of a force or a moment.
[[nodiscard]] std::optional<Mechanical> asForce(const Channel& channel);

/// With every output as this motion in SI. Integrating leaves 0 Hz undefined. Throws InputError unless all
/// outputs are motions, over frequency.
[[nodiscard]] Response convertedTo(Motion motion, const Response& response);

} // namespace pagefit
