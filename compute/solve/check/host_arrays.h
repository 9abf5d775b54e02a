#pragma once

#include "compute/pages/fit.h"
#include "compute/solve/check/searcher.h"
#include "compute/solve/kernel/arrays.h"

/// Views of the host's structures as the kernels take them.
namespace pagefit {

[[nodiscard]] PageArrays pageArrays(const PageBlock& block);
[[nodiscard]] FitArrays fitArrays(Fit& fit, std::size_t firstPage);
[[nodiscard]] SearchArrays searchArrays(const SearchRules& rules, SearchResults& results,
                                        const PageBlock& block);

} // namespace pagefit
