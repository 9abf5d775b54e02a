#pragma once

#include "compute/solve/check/searcher.h"
#include "compute/solve/check/solver.h"

namespace pagefit {

/// The rows to leave out: those that the user excluded, and on each page those marked, if any are given.
struct RowFilter {
    std::span<const std::uint8_t> excluded;
    std::span<const std::uint8_t> rejected;
    std::span<const double> weights = {}; ///< where given, in place of the batch's
};

/// Leads one solver through one batch a block at a time, which serves progress, Cancel, short GPU launches
/// and batches larger than memory alike.
class BatchDriver {
public:
    /// The batch must outlive the driver.
    BatchDriver(const Pages& batch, std::unique_ptr<Solver> solver);

    /// Fills what a solver fills, and returns the seconds that were the solver's own.
    double fit(RowFilter filter, const Progress& progress, Fit& fit);

    /// A peer has no search, and borrows the CPU's.
    void search(RowFilter filter, const SearchRules& rules, const Progress& progress, SearchResults& results);

private:
    void forEachFilteredBlock(RowFilter filter, std::size_t pages, std::string_view stage,
                              const Progress& progress,
                              const std::function<void(const PageBlock&)>& visit) const;

    const Pages& m_batch;
    std::unique_ptr<Solver> m_solver;
};

} // namespace pagefit
