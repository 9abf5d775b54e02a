#pragma once

#include "io/formats/hdf5/filters.h"
#include "io/formats/hdf5/number_type.h"
#include "io/source/source.h"

namespace pagefit {

/// How a dataset that is not one plain stretch of its file is read: a tile at a time.
struct Hdf5Tiling {
    haddr_t address = 0;
    Hdf5Number number;
    std::vector<std::size_t> shape; ///< slowest axis first, and never empty
    std::vector<std::size_t> tile;
    bool chunked = false;
    /// Set for chunks whose filters are all known, so that their size can be checked.
    std::optional<std::vector<ChunkFilter>> filters;
    std::optional<Complex> unwritten; ///< what a missing chunk reads as, in a dataset known to have some
};

[[nodiscard]] std::shared_ptr<Array> makeTiledArray(ArrayInfo info, SharedFile file, Hdf5Tiling tiling);

/// All its values, from a dataset that is open.
[[nodiscard]] Buffer<Complex> readAllTiles(const InputFile& file, hid_t dataset, const Hdf5Tiling& tiling,
                                           const std::string& name);

} // namespace pagefit
