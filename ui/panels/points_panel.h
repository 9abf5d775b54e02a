#pragma once

#include "ui/document/document.h"

#include <QFrame>

namespace pagefit {

/// The points of a roving test, each with its residual and its gravest finding.
class PointsPanel : public QFrame {
    Q_OBJECT
public:
    explicit PointsPanel(Document& document);

signals:
    void visitChosen(const pagefit::Visit& visit);
};

} // namespace pagefit
