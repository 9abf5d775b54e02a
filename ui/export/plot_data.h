#pragma once

#include "io/results/results.h"
#include "ui/plots/plot.h"

#include <iosfwd>

namespace pagefit {

/// A header line, and then the columns side by side. Below its end, a shorter column has empty cells.
void writePlotCsv(std::ostream& stream, const std::vector<PlotColumn>& columns, CsvStyle style,
                  const Progress& progress = {});

} // namespace pagefit
