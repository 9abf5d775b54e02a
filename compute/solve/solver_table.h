#pragma once

#include "compute/solve/check/solver.h"
#include "compute/solve/gpu.h"

#include <string_view>

namespace pagefit {

enum class Device { Cpu, Gpu };
/// The pages that a solver is made for. A dense one can also take a Toeplitz page, written out in full.
enum class Structure { Dense, Toeplitz };
/// A peer is a library's solver, which supplies only X. The reference is the yardstick of a comparison.
enum class SolverRole { Own, Peer, Reference };

/// One line of a table of solvers.
struct SolverEntry {
    std::string_view name;
    std::string_view description;
    Device device = Device::Cpu;
    Structure structure = Structure::Dense;
    SolverRole role = SolverRole::Own;
    std::function<std::unique_ptr<Solver>(const Pages&, CardChoice)> make;
    /// The bare solver, for timing, on pages of its own structure; null where there is none.
    std::function<std::unique_ptr<Peer>()> makePeer = {};
    /// What the machine lacks, and what is amiss with a shape, as clauses. Null where nothing can be.
    std::function<std::string(CardChoice)> missing = {};
    std::string (*misfit)(Shape) = nullptr;
    Precision precision = Precision::Double;

    /// Why it cannot run on this machine; empty where it can. May start the GPU.
    [[nodiscard]] std::string unavailable(CardChoice card = {}) const { return missing ? missing(card) : ""; }
    /// Why it cannot take these pages; empty where it can.
    [[nodiscard]] std::string refuses(const Pages& batch) const;
};

[[nodiscard]] inline Structure structureOf(const Pages& batch)
{
    return batch.toeplitz ? Structure::Toeplitz : Structure::Dense;
}

/// The engine's solvers. verify/solvers.h adds the peers. "auto" is a choice among them, and not listed.
[[nodiscard]] std::span<const SolverEntry> ownSolvers();

/// Throws InputError, with the known names, for an unknown one.
[[nodiscard]] const SolverEntry& findSolver(std::string_view name, std::span<const SolverEntry> table);

} // namespace pagefit
