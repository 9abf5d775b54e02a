#include "compute/solve/solver_table.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "compute/solve/toeplitz/levinson.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

std::string gpuMissing(CardChoice card)
{
    return gpuStatus(card).reason;
}

SolverEntry levinsonEntry(std::string_view name, std::string_view description, Device device,
                          Precision precision = Precision::Double)
{
    const auto makePeer = [=](CardChoice card = {}) {
        if constexpr (PAGEFIT_WITH_CUDA)
            if (device == Device::Gpu)
                return makeGpuLevinson(precision, card);
        return makeCpuLevinson();
    };
    const auto make = [=](const Pages&, CardChoice card) {
        return levinsonSolver(makePeer(card), precision);
    };
    return {name,
            description,
            device,
            Structure::Toeplitz,
            SolverRole::Own,
            make,
            makePeer,
            device == Device::Gpu ? gpuMissing : nullptr,
            nullptr,
            precision};
}

} // namespace

std::string SolverEntry::refuses(const Pages& batch) const
{
    if (structure == Structure::Toeplitz && !batch.toeplitz)
        return "Levinson's recursion takes only Toeplitz pages (--toeplitz)";
    if (role == SolverRole::Peer && batch.toeplitz && batch.shape.columns > maxExpandedSize)
        return fmt::format("it would write each Toeplitz matrix out in full, which stops at {} columns",
                           maxExpandedSize);
    return misfit != nullptr ? misfit(batch.shape) : "";
}

std::span<const SolverEntry> ownSolvers()
{
    static const SolverEntry table[] = {
        {"gpu", "pagefit's fit and check in one CUDA kernel", Device::Gpu, Structure::Dense, SolverRole::Own,
         PAGEFIT_IF_CUDA(makeGpuSolver), nullptr, gpuMissing},
        {"cpu", "the same algorithm and the same bits, on all cores", Device::Cpu, Structure::Dense,
         SolverRole::Own, [](const Pages&, CardChoice) { return makeCpuSolver(); }},
        levinsonEntry("levinson", "Levinson-Durbin recursion for Toeplitz pages, on all cores", Device::Cpu),
        levinsonEntry("levinson-gpu", "the same recursion on the GPU", Device::Gpu),
        levinsonEntry("levinson-gpu-single", "the same on the GPU in single precision", Device::Gpu,
                      Precision::Single),
    };
    return table;
}

const SolverEntry& findSolver(std::string_view name, std::span<const SolverEntry> table)
{
    std::string known = "auto";
    for (const SolverEntry& entry : table) {
        if (entry.name == name)
            return entry;
        known += fmt::format(", {}", entry.name);
    }
    throw InputError(fmt::format("There is no solver named '{}'. Choose one of: {}.", name, known));
}

} // namespace pagefit
