#pragma once

#include "ui/export/picture.h"

#include <functional>

class QWidget;

namespace pagefit {

enum class PictureUse { Copy, Save };

/// Opens a dialog for the title, size and type size of a picture, which shows it as it will be.
void askPictureStyle(QWidget* parent, Plot& plot, const PictureStyle& style,
                     const std::function<void(const PictureStyle&, PictureUse)>& chosen);

/// What the author adds to a report.
struct ReportChoices {
    QString title;
    QString notes;
    bool modes = true;
    std::optional<QString> peakLimit = {}; ///< only of a loop; empty for none
};

/// Opens a dialog for a report's title and notes and, if `offerModes`, for whether it has the modes.
void askReportChoices(QWidget* parent, const ReportChoices& choices, bool offerModes,
                      const std::function<void(const ReportChoices&)>& chosen);

} // namespace pagefit
