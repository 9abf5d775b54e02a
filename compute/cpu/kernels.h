#pragma once

#include "compute/kernel/arrays.h"
#include "compute/kernel/plan.h"

/// The kernels, on all cores.
namespace pagefit {

void fitOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitSmallPagesOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitTallPagesOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void searchOnCpu(const Plan& plan, const PageArrays& pages, const SearchArrays& search);

} // namespace pagefit
