#pragma once

#include "compute/pages/finding.h"

#include <limits>

namespace pagefit {

/// Of relres, over all outputs of the pages covered. NaN where there are none.
struct ResidualStatistics {
    std::size_t pages = 0;
    double mean = std::numeric_limits<double>::quiet_NaN();
    double deviation = std::numeric_limits<double>::quiet_NaN();
    double median = std::numeric_limits<double>::quiet_NaN();
    double max = std::numeric_limits<double>::quiet_NaN();
};

struct PageCounts {
    std::size_t ok = 0;
    std::size_t rankDeficient = 0;
    std::size_t nonFinite = 0;
    std::size_t failed = 0;
    std::size_t unexcited = 0;
    std::size_t outliers = 0; ///< marked cells (a row of a page), on all pages
    std::size_t careful = 0;  ///< pages that the kernels left to the careful path
};

/// The outliers on excited pages. A *stray* one lies outside the suspect experiments, like a single spike.
struct MarkedCells {
    std::size_t count = 0;
    std::size_t strays = 0;
    /// Highest score first: up to 1,000 strays, and as many of the others, which would crowd them out.
    std::vector<Cell> worst;
};

/// How the outlier search ended.
struct SearchOutcome {
    enum class End : std::uint8_t {
        NotAsked,
        TooFewRows,
        SignalInFewRows, ///< the rows that stand out are the ones that carry the signal
        Unsuited,        ///< the rows are no experiments that could be compared
        Done,
    };
    End end = End::NotAsked;
    std::size_t rowsNeeded = 0;
    std::size_t judgedPages = 0;     ///< of the excited ones
    std::optional<std::size_t> page; ///< one that shows why the search ended early
    bool scaledByDrive = false;      ///< residuals grow with the drive, and the scores allow for it
};

/// How one experiment fared in the outlier search, over the excited pages that were judged.
struct RowVerdict {
    double medianScore = std::numeric_limits<double>::quiet_NaN(); ///< NaN for a row that took no part
    double outlierShare = 0;                                       ///< of those pages, 0 to 1
};

/// What holds for a fit as a whole. Pages and rows are indices from 0.
struct Summary {
    ResidualStatistics relres; ///< over excited pages with finite input
    PageCounts counts;
    SearchOutcome search;
    std::vector<RowVerdict> rows;         ///< one for each row; empty without an outlier search
    std::vector<std::size_t> suspectRows; ///< worst first
    MarkedCells marked;
    std::vector<Finding> findings; ///< gravest first

    /// The first of that kind, or null.
    [[nodiscard]] const Finding* finding(FindingKind kind) const
    {
        for (const Finding& one : findings)
            if (one.kind == kind)
                return &one;
        return nullptr;
    }
};

} // namespace pagefit
