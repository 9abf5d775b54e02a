#pragma once

#include "io/files/input_file.h"

#include <optional>

namespace pagefit {

/// No deflated data grow by more than this factor.
inline constexpr std::uint64_t maxInflation = 1032;

/// Unpacks a whole zlib stream at full speed, and verifies its checksum. Returns the number of bytes
/// written, or nothing where the stream is damaged or too long.
[[nodiscard]] std::optional<std::size_t> inflateWhole(Bytes packed, std::span<std::byte> unpacked);

} // namespace pagefit
