#pragma once

#include "io/import/import.h"

namespace pagefit {

/// Where no names say which arrays are A and B, throws the question for them. It then offers only what would
/// be accepted, and a finished response too where the files may hold one.
void askIfSidesAreUnknown(const Source& source, const ArrayChoice& choice);

} // namespace pagefit
