#pragma once

#include "compute/solve/check/searcher.h"
#include "compute/solve/check/solver.h"
#include "compute/solve/cuda/card_arrays.h"
#include "compute/solve/cuda/launcher.h"

namespace pagefit {

/// The solver `gpu`. It has room for a number of pages with their results. Where that is the whole batch,
/// each page has its own place and is uploaded once. Otherwise every call passes through the same room.
class GpuSolver : public Solver, public Searcher {
public:
    GpuSolver(const Pages& batch, Card& card, const CardLimits& limits);

    void fit(const PageBlock& block, Fit& fit) override;
    void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) override;
    [[nodiscard]] bool hasPages() const override { return m_borrowed.has_value(); }

    // For the benchmark: the same kernels once more, on what the calls above left on the card.
    [[nodiscard]] bool holdsWholeBatch() const { return m_room.pages == m_pages; }
    void repeatFit();
    /// The plain fit, the search, and the fit without the rows that it marked.
    void repeatRobustFit();
    void readInputs();

private:
    using Launch = std::function<void(const PageArrays& pages, std::size_t place)>;

    /// Uploads what is missing of a block that fits the room, and launches on each part as it arrives.
    /// Returns the place of the block's first page.
    std::size_t uploadAndLaunch(const Plan& plan, const PageBlock& block, const Launch& launch);
    void upload(const PageBlock& part, std::size_t place);
    [[nodiscard]] CUstream stream() const { return m_stream.get(); }

    Card& m_card;
    std::optional<PageView> m_borrowed;
    std::size_t m_pages;
    Shape m_room;
    std::vector<std::uint8_t> m_resident; ///< for each page, where the whole batch is uploaded
    bool m_anyUploaded = false;
    std::shared_ptr<CUstream_st> m_stream;
    CardInputs m_inputs;
    CardResults m_results;
    DeviceArray<double> m_weights;
    DeviceArray<std::uint8_t> m_excluded;
    DeviceArray<std::uint8_t> m_marks; ///< written by the search, and read as the rejected rows
    DeviceArray<float> m_scores;       ///< all scores, then all levels
    DeviceArray<std::uint8_t> m_verdicts;
    DeviceArray<double> m_rules; ///< the limits, then the row scale
    SearchArrays m_search;
    Launcher m_launcher; ///< last, so that it waits before any memory is dropped
};

} // namespace pagefit
