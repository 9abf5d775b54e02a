#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

/// The kernels, on all cores.
namespace pagefit {

void fitOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitSmallPagesOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitTallPagesOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void searchOnCpu(const Plan& plan, const PageArrays& pages, const SearchArrays& search);

} // namespace pagefit
