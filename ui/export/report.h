#pragma once

#include "ui/document/modelling.h"

#include <QList>

namespace pagefit {

class Plot;

/// Those that have data, from the overview to the details.
[[nodiscard]] QList<Plot*> plotsToExport(QList<Plot*> plots);

/// The content of a PDF file on A4: title and notes, verdict, set-up, method, every response, the loop, the
/// modes, the evidence, and all that it takes to repeat the fit. Throws unless the document's response is
/// final.
[[nodiscard]] QByteArray reportFile(Document& document, const Modelling& modelling, const QList<Plot*>& plots,
                                    bool withModes = true);

} // namespace pagefit
