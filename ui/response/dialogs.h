#pragma once

#include "ui/document/document.h"
#include "ui/response/response_settings.h"

namespace pagefit {

/// Opens a dialog in which the user types the ends of the page axis, the magnitude and the phase.
void editAxisLimits(Document& document, const ResponseSettings& settings, PlotLimits Presentation::*limits,
                    QWidget* parent);
/// Opens a small dialog in which the user types the magnitudes at which to draw lines.
void editLimitLines(Document& document, const QString& quantity, QWidget* parent);

} // namespace pagefit
