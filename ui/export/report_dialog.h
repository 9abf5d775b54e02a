#pragma once

#include "ui/export/report.h"

namespace pagefit {

/// What the author adds to a report.
struct ReportChoices {
    QString title;
    QString notes;
    bool modes = true;
};

/// Opens a dialog for a report's title and notes and, if `offerModes`, for whether it has the modes.
void askReportChoices(QWidget* parent, const ReportChoices& choices, bool offerModes,
                      const std::function<void(const ReportChoices&)>& chosen);

} // namespace pagefit
