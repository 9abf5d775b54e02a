#pragma once

#include "compute/pages/page_block.h"

namespace pagefit {

/// What the host tells the search. The kernels cannot work these out to the same bits on both processors.
struct SearchRules {
    /// The squared score that marks a row, by degrees of freedom 0 to m: for complex pages, then for real
    /// ones.
    std::vector<double> limits;
    double cutoff = 0;            ///< where Tukey's weight reaches 0, in noise deviations, for complex pages
    std::vector<double> rowScale; ///< a factor for each row, or none
};

/// The limits give a clean batch of this shape a 5% chance of one false mark.
[[nodiscard]] SearchRules searchRules(Shape shape);

struct SearchResults {
    SearchResults() = default;
    /// Sized but unset.
    explicit SearchResults(Shape shape)
        : score(shape.pages * shape.rows), level(score.size()), outlier(score.size()), verdict(shape.pages)
    {
    }

    Buffer<float> score;          ///< m a page
    Buffer<float> level;          ///< m a page: the size of each row of A beside the page's median row
    Buffer<std::uint8_t> outlier; ///< m a page
    Buffer<std::uint8_t> verdict; ///< one a page: pageJudged or another from kernel/arrays.h
};

/// pagefit's own solvers are also this.
class Searcher {
public:
    virtual ~Searcher() = default;

    /// Whether it reads the pages where they lie on a card, so that blocks need not hold any.
    [[nodiscard]] virtual bool hasPages() const { return false; }

    /// Fills the results of the pages from block.first on. Needs m >= n + 4.
    virtual void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) = 0;
};

} // namespace pagefit
