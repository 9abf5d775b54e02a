#pragma once

#include "compute/estimate/signals/levels.h"

#include <optional>

namespace pagefit {

/// The stretches in which every drive keeps its level, in order. They fill the part. There are none unless
/// long ones take most of its time.
[[nodiscard]] std::vector<Excerpt> findHolds(const Recording& recording, std::span<const Drive> drives,
                                             Excerpt part);

/// All that findHolds() reads of broad noise.
[[nodiscard]] std::vector<Excerpt> partsThatRuleOutHolds(Excerpt part);

/// From one long hold to the next, in all runs. Nothing unless some run ends at another level than it starts.
[[nodiscard]] std::optional<std::size_t> countLevelChanges(const Recording& recording,
                                                           std::span<const Drive> drives);

/// Whether a straight line is nearly all that some drive does slowly.
[[nodiscard]] bool followsRamp(const Recording& recording, std::span<const Drive> drives, Excerpt part);

/// Whether a drive of many values is silent for a good part of the time, as between bursts.
[[nodiscard]] bool pausesOften(const Recording& recording, const Drive& drive, Excerpt part);

/// Whether the drives have come back to where they began, and stay there to the end of the part.
[[nodiscard]] bool returnsToRest(const Recording& recording, std::span<const Drive> drives, Excerpt part);

} // namespace pagefit
