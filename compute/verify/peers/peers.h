#pragma once

#include "compute/solve/check/solver.h"

/// The library solvers that pagefit compares itself with. Each is used as its manual suggests, with no
/// scaling and no second try.
namespace pagefit {

[[nodiscard]] std::unique_ptr<Peer> makeEigenPeer();
[[nodiscard]] std::unique_ptr<Peer> makeEigenSvdPeer();
[[nodiscard]] std::unique_ptr<Peer> makeEigenNormalPeer();
[[nodiscard]] std::unique_ptr<Peer> makeEigenSinglePeer();

// The rest are defined only in a build with CUDA, and need a usable GPU.

/// Why the library cannot be loaded, as a clause; empty where it can.
[[nodiscard]] std::string cublasMissing();
[[nodiscard]] std::string cusolverMissing();

[[nodiscard]] std::unique_ptr<Peer> makeCublasPeer();
[[nodiscard]] std::unique_ptr<Peer> makeCublasRealPeer();
/// Only for square pages, and so only for the benchmark.
[[nodiscard]] std::unique_ptr<Peer> makeCublasLuPeer();
[[nodiscard]] std::unique_ptr<Peer> makeCusolverPeer();
[[nodiscard]] std::unique_ptr<Peer> makeCusolverSvdPeer();

/// cuSOLVER's exact batched SVD stops at this many rows or columns.
inline constexpr std::size_t maxJacobiSize = 32;

} // namespace pagefit
