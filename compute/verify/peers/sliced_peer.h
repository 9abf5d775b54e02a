#pragma once

#include "compute/solve/check/solver.h"

namespace pagefit {

/// How to run a peer that takes only so many pages in a call, on a device with only so much memory.
struct Slicing {
    /// Each peer made is only ever given blocks of one shape.
    std::function<std::unique_ptr<Peer>()> makeSlice;
    std::function<std::size_t(Shape)> bytesPerPage;
    std::function<std::size_t()> freeBytes;
};

/// Takes any number of pages. Where they all fit, prepare() leaves them on the device; otherwise solve()
/// passes them through a slice at a time.
[[nodiscard]] std::unique_ptr<Peer> slicedPeer(Slicing slicing);

} // namespace pagefit
