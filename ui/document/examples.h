#pragma once

#include "ui/document/snapshots.h"

namespace pagefit {

/// The first is the small bearing, and the second the full one.
[[nodiscard]] const std::vector<ExampleEntry>& examples();

[[nodiscard]] ExampleEntry bearingEntry(std::size_t pages);

} // namespace pagefit
