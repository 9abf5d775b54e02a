#pragma once

#include "compute/solve/check/solver.h"

#include <algorithm>

/// The library solvers that pagefit compares itself with. Each is used as its manual suggests, with no
/// scaling and no second try.
namespace pagefit {

/// Solves the pages where they lie, in host memory.
class HostPeer : public Peer {
public:
    void prepare(const PageBlock& block) final
    {
        m_block = block;
        m_x.resize(block.shape.pages * block.shape.columns * block.shape.outputs);
    }
    void fetch(std::span<Complex> x) final { std::ranges::copy(m_x, x.begin()); }

protected:
    PageBlock m_block;
    Buffer<Complex> m_x;
};

/// The yardstick: QR in double-double arithmetic (about 32 digits), rounded once at the end. Toeplitz pages
/// take Levinson's recursion in that arithmetic wherever its residual shows it to be as good.
/// A page of rank below n has no single right answer, and gets the careful path's, in double precision.
[[nodiscard]] std::unique_ptr<Solver> makeReferenceSolver();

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
