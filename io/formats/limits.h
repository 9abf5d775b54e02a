#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pagefit {

/// Of structs, cells and groups inside one another.
inline constexpr std::size_t maxNesting = 32;
/// Of one array.
inline constexpr std::size_t maxAxes = 32;
/// Arrays and skipped items in one file.
inline constexpr std::size_t maxListed = 100'000;

inline constexpr std::string_view blockFormatsAdvice =
    "Save the pages as NPY, NPZ or HDF5, which can be read a block at a time.";

/// "230 MiB"
[[nodiscard]] std::string bytesText(std::uint64_t bytes);

} // namespace pagefit
