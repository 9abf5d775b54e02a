#pragma once

#include "io/source/source.h"

namespace pagefit {

/// Gives the channels of one file the labels, units and time bases that instruments store beside them. A
/// labelled element of a struct array joins the arrays.
void describeVendorChannels(Source& source);

} // namespace pagefit
