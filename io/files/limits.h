#pragma once

#include "compute/base/wording.h"

#include <optional>
#include <string_view>

namespace pagefit {

/// Of structs, cells and groups inside one another.
inline constexpr std::size_t maxNesting = 32;
/// Of one array.
inline constexpr std::size_t maxAxes = 32;
/// Arrays and skipped items in one file.
inline constexpr std::size_t maxListed = 100'000;
/// Longer text is not read. The settings of a result with the most channels fit.
inline constexpr std::size_t maxTextLength = 1 << 20;

inline constexpr std::string_view blockFormatsAdvice =
    "Save the pages as NPY, NPZ or HDF5, which can be read a block at a time.";

class InputFile;
[[noreturn]] void refuseAsTooMany(const InputFile& file);
[[noreturn]] void refuseAsTooDeep(const InputFile& file);

/// The smaller of the limit and what the machine, the container and the process can spare.
[[nodiscard]] std::size_t usableMemory(std::optional<std::size_t> limit);

} // namespace pagefit
