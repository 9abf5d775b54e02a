#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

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
};

struct Warning {
    std::string code;    ///< stable, for scripts: "no-relation"
    std::string message; ///< for people
    /// Where to look for the evidence, if it has a place.
    std::optional<std::size_t> page;
    std::optional<std::size_t> row;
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
    std::vector<Warning> warnings;
    std::vector<RowVerdict> rows;         ///< one for each row; empty without an outlier search
    std::vector<std::size_t> suspectRows; ///< worst first
};

} // namespace pagefit
