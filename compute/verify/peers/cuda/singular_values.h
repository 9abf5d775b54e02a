#pragma once

#include "compute/verify/peers/cuda/device_pages.h"

namespace pagefit {

/// Divides row i of each page by that page's singular value i, or clears the row where the value is at most
/// `cutoff` times the first.
void divideBySingularValues(ComplexPages& pages, const DevicePages<double>& values, double cutoff);

} // namespace pagefit
