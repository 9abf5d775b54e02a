#pragma once

#include "ui/document/document.h"

#include <QScrollArea>

class QAction;
class QLabel;
class QPushButton;

namespace pagefit {

/// What was opened and how it was read: shape, layout, channels, axis, band and notes.
class DataPanel : public QScrollArea {
public:
    DataPanel(Document& document, QAction& editImport);

private:
    void describeDataset();
    void describeBand();

    Document& m_document;
    QLabel* m_title;
    QLabel* m_facts;
    QLabel* m_notes;
    QLabel* m_band;
    QPushButton* m_clearBand;
};

} // namespace pagefit
