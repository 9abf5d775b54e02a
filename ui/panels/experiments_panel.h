#pragma once

#include "ui/document/document.h"

#include <QWidget>

namespace pagefit {

/// A checkbox and a score bar for each experiment.
class ExperimentsPanel : public QWidget {
public:
    explicit ExperimentsPanel(Document& document);
};

} // namespace pagefit
