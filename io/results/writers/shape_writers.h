#pragma once

#include "io/results/results.h"

#include <iosfwd>

/// The physical modes of an outcome's model on its geometry or, where it has none, on a row of nodes.
namespace pagefit {

/// Datasets 164, 2420, 2411, 82 and 2412, in metres where the unit is known.
void writeGeometryUff(std::ostream& stream, const Geometry& geometry);

/// That, and a dataset 55 for each mode: a normal mode with complex values.
void writeShapesUff(std::ostream& stream, const Outcome& outcome);

/// A line for each point of each mode.
void writeShapesCsv(std::ostream& stream, const Outcome& outcome, CsvStyle style);

/// Polygons in VTK's legacy text format, with a real and an imaginary vector for each mode.
void writeShapesVtk(std::ostream& stream, const Outcome& outcome);

} // namespace pagefit
