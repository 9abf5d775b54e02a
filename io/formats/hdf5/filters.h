#pragma once

#include "io/files/input_file.h"

namespace pagefit {

enum class ChunkFilter { Deflate = 1, Shuffle = 2, Fletcher32 = 3, Lzf = 32000 };

/// Teaches the HDF5 library h5py's compression.
void registerLzfFilter();

/// Unpacks a chunk that went through `filters`, and says whether it then has the right size. The HDF5 library
/// does not check that, and would read past its end. A chunk with a checksum must then be read by the
/// library.
[[nodiscard]] bool unpackChunk(std::span<const ChunkFilter> filters, Buffer<std::byte>& chunk,
                               std::size_t elementBytes, std::size_t elements);

} // namespace pagefit
