#pragma once

#include "ui/export/report.h"

namespace pagefit {

/// Opens a dialog for a report's title and notes and, if `offerModes`, for whether it has the modes.
void askReportChoices(QWidget* parent, const ReportChoices& choices, bool offerModes,
                      const std::function<void(const ReportChoices&)>& chosen);

} // namespace pagefit
