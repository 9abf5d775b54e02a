#pragma once

#include "compute/solve/cpu/kernels.h"

// The build compiles the files that define these a second time for AVX-512, under another name.
#ifndef PAGEFIT_LANES
#define PAGEFIT_LANES usual_lanes
#endif

namespace pagefit::PAGEFIT_LANES {

void fitPages(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitSmallPages(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitTallPages(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void fitTiledPages(const Plan& plan, const PageArrays& pages, const FitArrays& results);
void searchPages(const Plan& plan, const PageArrays& pages, const SearchArrays& search);

} // namespace pagefit::PAGEFIT_LANES
