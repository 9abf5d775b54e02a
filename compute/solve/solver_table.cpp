#include "compute/solve/solver_table.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "compute/solve/gpu.h"
#include "compute/solve/toeplitz/levinson.h"
#include "compute/verify/peers/peers.h"
#include "compute/verify/peers/reference.h"

#include <fmt/core.h>

#include <array>

// Names a function that only a build with CUDA has. Without CUDA, gpuStatus() keeps it from being called.
#if PAGEFIT_WITH_CUDA
#define PAGEFIT_IF_CUDA(function) function
#else
#define PAGEFIT_IF_CUDA(function) nullptr
#endif

namespace pagefit {
namespace {

using Obstacle = std::string (*)();
using PeerMaker = std::unique_ptr<Peer> (*)();

std::string runsAnywhere()
{
    return {};
}

template <Obstacle libraryMissing = runsAnywhere>
std::string needsGpu()
{
    if constexpr (PAGEFIT_WITH_CUDA)
        if (gpuStatus().usable)
            return libraryMissing();
    return gpuStatus().reason;
}

constexpr Obstacle needsCublas = needsGpu<PAGEFIT_IF_CUDA(cublasMissing)>;
constexpr Obstacle needsCusolver = needsGpu<PAGEFIT_IF_CUDA(cusolverMissing)>;

std::string takesAnyShape(Shape /*shape*/, bool /*toeplitz*/)
{
    return {};
}

std::string takesDensePages(Shape shape, bool toeplitz)
{
    if (toeplitz && shape.columns > maxExpandedSize)
        return fmt::format("it would write each Toeplitz matrix out in full, which stops at {} columns",
                           maxExpandedSize);
    return {};
}

std::string takesWhatGelsTakes(Shape shape, bool toeplitz)
{
    return shape.rows < shape.columns ? "gelsBatched needs at least as many rows as columns"
                                      : takesDensePages(shape, toeplitz);
}

std::string takesWhatCholeskyTakes(Shape shape, bool toeplitz)
{
    return shape.rows < shape.columns ? "the normal equations are singular with fewer rows than columns"
                                      : takesDensePages(shape, toeplitz);
}

std::string takesWhatBatchedSvdTakes(Shape shape, bool toeplitz)
{
    if (shape.rows < shape.columns && shape.columns > maxJacobiSize)
        return fmt::format("past {} columns, cuSOLVER's batched SVD needs at least as many rows as columns",
                           maxJacobiSize);
    return takesDensePages(shape, toeplitz);
}

std::string takesToeplitzPages(Shape /*shape*/, bool toeplitz)
{
    return toeplitz ? "" : "Levinson's recursion takes only Toeplitz pages (--toeplitz)";
}

template <Precision precision>
std::unique_ptr<LevinsonPeer> gpuLevinson()
{
    if constexpr (PAGEFIT_WITH_CUDA)
        return makeGpuLevinson(precision);
    return nullptr;
}

template <std::unique_ptr<LevinsonPeer> (*makePeer)(), Precision precision = Precision::Double>
constexpr SolverEntry levinsonEntry(std::string_view name, std::string_view description, Obstacle unavailable)
{
    const auto make = [](Shape) { return levinsonSolver(makePeer(), precision); };
    const auto makeBarePeer = []() -> std::unique_ptr<Peer> { return makePeer(); };
    return {name, description, unavailable, takesToeplitzPages, make, makeBarePeer, false, precision};
}

template <PeerMaker makePeer, Precision precision = Precision::Double>
constexpr SolverEntry peerEntry(std::string_view name, std::string_view description, Obstacle unavailable,
                                std::string (*refuses)(Shape, bool))
{
    const auto make = [](Shape) {
        const PeerMaker maker = makePeer;
        return checkedSolver(maker(), precision);
    };
    return {name, description, unavailable, refuses, make, makePeer, true, precision};
}

constexpr std::array solverEntries{
    SolverEntry{"gpu", "pagefit's fit and check in one CUDA kernel", needsGpu<>, takesAnyShape,
                makeGpuSolver},
    SolverEntry{"cpu", "the same algorithm and the same bits, on all cores", runsAnywhere, takesAnyShape,
                makeCpuSolver},
    peerEntry<makeEigenPeer>("eigen", "Eigen's QR with column pivoting, on all cores", runsAnywhere,
                             takesDensePages),
    peerEntry<makeEigenSvdPeer>("eigen-svd", "pseudo-inverse by Eigen's Jacobi SVD", runsAnywhere,
                                takesDensePages),
    peerEntry<makeEigenNormalPeer>("eigen-normal", "normal equations by Eigen's Cholesky", runsAnywhere,
                                   takesWhatCholeskyTakes),
    peerEntry<makeEigenSinglePeer, Precision::Single>("eigen-single", "Eigen's QR in single precision",
                                                      runsAnywhere, takesDensePages),
    peerEntry<PAGEFIT_IF_CUDA(makeCublasPeer)>("cublas", "cuBLAS gelsBatched on the complex pages",
                                               needsCublas, takesWhatGelsTakes),
    peerEntry<PAGEFIT_IF_CUDA(makeCublasRealPeer)>("cublas-real", "cuBLAS gelsBatched on the real embedding",
                                                   needsCublas, takesWhatGelsTakes),
    peerEntry<PAGEFIT_IF_CUDA(makeCusolverPeer)>(
        "cusolver", "normal equations by cuSOLVER's batched Cholesky", needsCusolver, takesWhatCholeskyTakes),
    peerEntry<PAGEFIT_IF_CUDA(makeCusolverSvdPeer)>(
        "cusolver-svd", "pseudo-inverse by cuSOLVER's batched SVD", needsCusolver, takesWhatBatchedSvdTakes),
    SolverEntry{"reference", "QR in double-double arithmetic: the yardstick of compare", runsAnywhere,
                takesAnyShape, makeReferenceSolver},
    levinsonEntry<makeCpuLevinson>("levinson", "Levinson-Durbin recursion for Toeplitz pages, on all cores",
                                   runsAnywhere),
    levinsonEntry<gpuLevinson<Precision::Double>>("levinson-gpu", "the same recursion on the GPU",
                                                  needsGpu<>),
    levinsonEntry<gpuLevinson<Precision::Single>, Precision::Single>(
        "levinson-gpu-single", "the same on the GPU in single precision", needsGpu<>),
};

} // namespace

std::span<const SolverEntry> solverTable()
{
    return solverEntries;
}

const SolverEntry& findSolver(std::string_view name)
{
    std::string known = "auto";
    for (const SolverEntry& entry : solverEntries) {
        if (entry.name == name)
            return entry;
        known += fmt::format(", {}", entry.name);
    }
    throw InputError(fmt::format("There is no solver named '{}'. Choose one of: {}.", name, known));
}

} // namespace pagefit
