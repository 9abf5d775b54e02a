#pragma once

#include "compute/pages/fit.h"
#include "compute/solve/check/searcher.h"

namespace pagefit {

/// Searches every page of a batch under the given rules.
using SearchAllPages = std::function<void(const SearchRules&, SearchResults&)>;

/// Fills the scores, marks, suspects and search outcome of a fit that has its options and excited pages. It
/// searches a second time, or withdraws all marks, where the first search would accuse good data.
void findOutliers(const Batch& batch, const SearchAllPages& search, Fit& fit);

} // namespace pagefit
