#pragma once

#include "ui/document/modelling.h"

#include <QList>

namespace pagefit {

class Plot;

/// Those that have data, from the overview to the details.
[[nodiscard]] QList<Plot*> plotsToExport(QList<Plot*> plots);

[[nodiscard]] QString usualReportTitle(const Document& document);

/// The content of a PDF file on A4: the acceptance sheet of a loop, any series, and then the verdict, the
/// responses, the modes, the evidence and the settings of the measurement on show. Throws unless that is
/// final.
[[nodiscard]] QByteArray reportFile(Document& document, const Modelling& modelling, const QList<Plot*>& plots,
                                    bool withModes = true);

} // namespace pagefit
