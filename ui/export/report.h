#pragma once

#include "ui/document/snapshots.h"

#include <QList>

namespace pagefit {

class Plot;

/// Those that have data, from the overview to the details.
[[nodiscard]] QList<Plot*> plotsToExport(QList<Plot*> plots);

/// The content of a PDF file on A4: the verdict, the plots that have data, the suspects, what was left out,
/// and all that it takes to repeat the fit.
[[nodiscard]] QByteArray reportFile(const Solution& solution, const QList<Plot*>& plots);

} // namespace pagefit
