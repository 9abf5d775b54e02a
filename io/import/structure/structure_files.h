#pragma once

#include "io/run/input.h"

/// Geometry and shapes, from among the measurements or from files of their own.
namespace pagefit {

/// Turns each file that is just a table of node, x, y and perhaps z into the source's geometry.
void takeGeometryTables(Source& source);

/// With the geometry that the choice names, or else that of the source. Throws InputError for a file that
/// lacks what it was named for.
[[nodiscard]] Specimen readStructure(const Source& source, const StructureChoice& choice,
                                     const Progress& progress);

} // namespace pagefit
