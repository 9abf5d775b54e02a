#pragma once

#include "io/files/input_file.h"

/// The usual HDF5 filters, undone outside the library so that chunks are unpacked on all threads.
namespace pagefit {

enum class ChunkFilter { Deflate = 1, Shuffle = 2, Fletcher32 = 3, Lzf = 32000 };

/// Returns false where the chunk is damaged. `size` is that of the chunk once all filters are undone.
[[nodiscard]] bool undoChunkFilter(ChunkFilter filter, Buffer<std::byte>& chunk, std::size_t size,
                                   std::size_t elementBytes);

} // namespace pagefit
