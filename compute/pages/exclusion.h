#pragma once

#include "compute/pages/pages.h"

#include <cstdint>
#include <set>

namespace pagefit {

/// A flag for each row, or none where no row is excluded. Throws InputError for rows that cannot be.
[[nodiscard]] std::vector<std::uint8_t> exclusionFlags(const Pages& pages, const std::set<std::size_t>& rows);

} // namespace pagefit
