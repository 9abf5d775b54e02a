#pragma once

#include "compute/pages/fit.h"

#include <algorithm>
#include <map>

namespace pagefit {

/// A fit under diagnosis, and what the tests so far have found.
struct Examination {
    const Batch& batch;
    const Fit& fit;
    std::vector<Finding> findings;

    void add(Finding finding) { findings.push_back(std::move(finding)); }
    [[nodiscard]] bool has(std::string_view kind) const
    {
        return std::ranges::find(findings, kind, &Finding::kind) != findings.end();
    }

    /// Excludes these rows too.
    [[nodiscard]] Remedy excluding(std::span<const std::size_t> rows) const;
};

/// For each row, the pages on which something was seen in it.
struct RowSightings {
    std::map<std::size_t, std::vector<std::size_t>> pagesOfRow;

    /// The row seen most often, with its pages.
    [[nodiscard]] Evidence mostSighted() const;
};

[[nodiscard]] inline double shareOf(std::size_t part, std::size_t whole)
{
    return static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace pagefit
