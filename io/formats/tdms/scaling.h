#pragma once

#include "io/formats/tdms/index.h"

#include <functional>
#include <stdexcept>

namespace pagefit {

/// A scale that is unknown or incomplete. Its channel is skipped, since unscaled values would look right.
class UnusableScale : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Fills `values` with a channel's values from `first` on.
using TdmsValues = std::function<void(std::size_t first, std::span<double> values)>;

/// Whether these properties hold scales, applied or not.
[[nodiscard]] bool hasScales(const TdmsProperties& properties);

/// The values of the last scale in `properties`, which draws on the other scales and, in the end, on the
/// stored values. `stored` has the keys of TdmsObject::streams. Throws UnusableScale.
[[nodiscard]] TdmsValues scaledValues(const TdmsProperties& properties,
                                      const std::map<std::uint32_t, TdmsValues>& stored);

} // namespace pagefit
