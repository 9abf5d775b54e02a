#pragma once

#include "compute/response/response.h"

/// A roving test: the hammer or the sensors move on, and each *visit* measures a part of one response.
namespace pagefit {

/// What is kept of a visit once its response has been merged.
struct Visit {
    std::string name;   ///< the points that moved there: "12+Z"
    std::string origin; ///< its file or its run
    std::size_t rows = 0;
    double residual = 0;           ///< the median over its excited lines; NaN without a fit
    std::vector<Finding> findings; ///< gravest first
    bool merged = true;            ///< false where it gave no response
    /// Its first entry in the merged response.
    std::size_t input = 0;
    std::size_t output = 0;

    [[nodiscard]] bool isSound() const
    {
        return findings.empty() || findings.front().severity == Severity::Note;
    }
};

/// Whether two responses have the same lines, and the same shaping of their peaks.
[[nodiscard]] bool canMerge(const Response& first, const Response& second);

/// One response with every point of the parts, in the order in which they appear. What no part measured is
/// NaN, and what several did is their mean. Channels that measure the same get the unit of the first, and a
/// point keeps its first direction. A line is usable where it is in most parts. There is a visit for each
/// part, whose findings are summed up by kind; a part with no lines is passed over. Throws InputError where
/// they make no matrix.
[[nodiscard]] Response mergeVisits(std::span<const Response> parts, std::span<Visit> visits);

} // namespace pagefit
