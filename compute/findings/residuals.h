#pragma once

#include "compute/pages/fit.h"

#include <optional>

namespace pagefit {

enum class PageCover { Excited, All };

/// The finite relres of one output or of all.
class Residuals {
public:
    /// The fit must outlive them.
    Residuals(const Fit& fit, PageCover cover, std::optional<std::size_t> output = {});

    /// That have any.
    [[nodiscard]] std::size_t pages() const;
    [[nodiscard]] ResidualStatistics statistics() &&;

private:
    /// Those of some pages, and what can be told of them by themselves.
    struct Piece {
        std::span<double> values;
        std::size_t pages = 0;
        double sum = 0;
        double max = 0;
        double squares = 0;    ///< about the mean of all
        std::size_t below = 0; ///< the range that holds the median, to which `values` are then narrowed
    };

    void gather();
    [[nodiscard]] std::pair<double, double> rangeOfMedian(std::size_t count) const;
    void narrow(std::pair<double, double> range, double mean);

    const Fit& m_fit;
    PageCover m_cover;
    std::size_t m_firstOutput;
    std::size_t m_outputs;
    std::size_t m_pagesInPiece; ///< whatever the threads, so that the sums do not depend on those
    Buffer<double> m_room;
    std::vector<Piece> m_pieces;
};

[[nodiscard]] inline ResidualStatistics residualStatistics(const Fit& fit, PageCover cover,
                                                           std::optional<std::size_t> output = {})
{
    return Residuals(fit, cover, output).statistics();
}

/// The outputs that the inputs explain no better than chance, on the median page and on all but a few others.
/// In a recording a few lines may hold all of a response, so they count by their power too.
[[nodiscard]] std::vector<std::size_t> outputsFittedByChance(const Labels& labels, const Fit& fit);

/// For each output, the 95% bands beside X, over all excited pages. Each entry counts by what it adds to the
/// output, so units drop out. NaN where there are no bands.
[[nodiscard]] std::vector<double> pooledBands(const Labels& labels, const Fit& fit);

/// What is said where that holds for all of them.
[[nodiscard]] Finding noRelation();

} // namespace pagefit
