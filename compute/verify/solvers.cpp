#include "compute/verify/solvers.h"

#include "compute/base/build_info.h"
#include "compute/verify/peers/peers.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

std::string gelsMisfit(Shape shape)
{
    return shape.rows < shape.columns ? "gelsBatched needs at least as many rows as columns" : "";
}

std::string choleskyMisfit(Shape shape)
{
    return shape.rows < shape.columns ? "the normal equations are singular with fewer rows than columns" : "";
}

std::string batchedSvdMisfit(Shape shape)
{
    if (shape.rows >= shape.columns || shape.columns <= maxJacobiSize)
        return {};
    return fmt::format("past {} columns, cuSOLVER's batched SVD needs at least as many rows as columns",
                       maxJacobiSize);
}

SolverEntry cpuPeer(std::string_view name, std::string_view description, std::unique_ptr<Peer> (*makePeer)(),
                    std::string (*misfit)(Shape) = nullptr, Precision precision = Precision::Double)
{
    const auto make = [=](const Pages&, CardChoice) { return checkedSolver(makePeer(), precision); };
    return {name, description, Device::Cpu, Structure::Dense, SolverRole::Peer,
            make, makePeer,    nullptr,     misfit,           precision};
}

/// It runs on the best card, whichever is asked for.
SolverEntry gpuPeer(std::string_view name, std::string_view description, std::unique_ptr<Peer> (*makePeer)(),
                    std::string (*misfit)(Shape), std::string (*libraryMissing)())
{
    SolverEntry entry = cpuPeer(name, description, makePeer, misfit);
    entry.device = Device::Gpu;
    entry.missing = [=](CardChoice) { return gpuStatus().usable ? libraryMissing() : gpuStatus().reason; };
    return entry;
}

} // namespace

std::span<const SolverEntry> solverTable()
{
    static const std::vector<SolverEntry> table = [] {
        std::vector<SolverEntry> all{
            cpuPeer("eigen", "Eigen's QR with column pivoting, on all cores", makeEigenPeer),
            cpuPeer("eigen-svd", "pseudo-inverse by Eigen's Jacobi SVD", makeEigenSvdPeer),
            cpuPeer("eigen-normal", "normal equations by Eigen's Cholesky", makeEigenNormalPeer,
                    choleskyMisfit),
            cpuPeer("eigen-single", "Eigen's QR in single precision", makeEigenSinglePeer, nullptr,
                    Precision::Single),
            gpuPeer("cublas", "cuBLAS gelsBatched on the complex pages", PAGEFIT_IF_CUDA(makeCublasPeer),
                    gelsMisfit, PAGEFIT_IF_CUDA(cublasMissing)),
            gpuPeer("cublas-real", "cuBLAS gelsBatched on the real embedding",
                    PAGEFIT_IF_CUDA(makeCublasRealPeer), gelsMisfit, PAGEFIT_IF_CUDA(cublasMissing)),
            gpuPeer("cusolver", "normal equations by cuSOLVER's batched Cholesky",
                    PAGEFIT_IF_CUDA(makeCusolverPeer), choleskyMisfit, PAGEFIT_IF_CUDA(cusolverMissing)),
            gpuPeer("cusolver-svd", "pseudo-inverse by cuSOLVER's batched SVD",
                    PAGEFIT_IF_CUDA(makeCusolverSvdPeer), batchedSvdMisfit, PAGEFIT_IF_CUDA(cusolverMissing)),
            {"reference", "QR in double-double arithmetic: the yardstick of compare", Device::Cpu,
             Structure::Dense, SolverRole::Reference,
             [](const Pages&, CardChoice) { return makeReferenceSolver(); }},
        };
        all.insert(all.begin(), ownSolvers().begin(), ownSolvers().end());
        std::ranges::stable_sort(all, {}, &SolverEntry::structure);
        return all;
    }();
    return table;
}

} // namespace pagefit
