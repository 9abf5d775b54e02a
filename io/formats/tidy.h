#pragma once

#include "io/source/source.h"

namespace pagefit {

/// Makes names, units, reasons and notes plain UTF-8, and moves empty arrays to the skipped items, and finds
/// rates among the texts.
void tidyListing(Source& source);

/// Adds the array A for each pair such as A_re and A_im. The parts stay listed. Where a real A exists
/// already, the array is named by complexTwinName().
void joinSplitArrays(Source& source);

/// Sets the names or the units of columns. One text is cut at its commas where that gives a word for each
/// column. A single unit is that of the whole array.
void applyChannelText(ArrayInfo& info, std::string Channel::*part, const std::vector<std::string>& texts);

/// Applies texts such as A_names = "x,y" and A_units = "µm" to the array that they are named after.
void applyChannelTexts(Source& source);

} // namespace pagefit
