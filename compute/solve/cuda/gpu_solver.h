#pragma once

#include "compute/solve/check/searcher.h"
#include "compute/solve/check/solver.h"
#include "compute/solve/cuda/kernels.h"
#include "compute/solve/cuda/transfers.h"

namespace pagefit {

/// The solver `gpu`. It has room for a number of pages with their results. Where that is the whole batch,
/// each page has its own place and is uploaded once. Otherwise every call passes through the same room.
class GpuSolver : public Solver, public Searcher {
public:
    GpuSolver(Shape shape, std::size_t freeBytes);
    ~GpuSolver() override;

    void fit(const PageBlock& block, Fit& fit) override;
    void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) override;

    // For the benchmark: the same kernels once more, on what the calls above left on the card.
    [[nodiscard]] bool holdsWholeBatch() const { return m_room == m_shape.pages; }
    void repeatFit();
    /// The plain fit, the search, and the fit without the rows that it marked.
    void repeatRobustFit();
    void readInputs();

private:
    using Launch = std::function<void(const PageArrays& pages, std::size_t place)>;

    /// Uploads what is missing of a block that fits the room, and launches on each part as it arrives.
    /// Returns the place of the block's first page.
    std::size_t uploadAndLaunch(const PageBlock& block, const Launch& launch);
    [[nodiscard]] PageArrays pagesAt(PageRange places) const;
    [[nodiscard]] FitArrays resultsAt(std::size_t place) const;
    [[nodiscard]] SearchArrays findingsAt(std::size_t place) const;
    void wait() const;

    Shape m_shape;
    std::size_t m_room;
    std::vector<std::uint8_t> m_resident; ///< for each page, where the whole batch has room
    LaunchPlace m_launch;
    DeviceArray<Complex> m_inputs; ///< all of A, then all of B
    DeviceArray<double> m_results; ///< the arrays of FitArrays, one after another
    DeviceArray<double> m_weights;
    DeviceArray<std::uint8_t> m_excluded;
    DeviceArray<std::uint8_t> m_marks; ///< written by the search, and read as the rejected rows
    DeviceArray<float> m_scores;       ///< all scores, then all levels
    DeviceArray<std::uint8_t> m_verdicts;
    DeviceArray<double> m_rules; ///< the limits, then the row scale
    SearchArrays m_search;
};

[[nodiscard]] std::size_t freeGpuBytes();

} // namespace pagefit
