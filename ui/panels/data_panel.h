#pragma once

#include "ui/document/document.h"

#include <QScrollArea>

class QAction;
class QBoxLayout;
class QLabel;

namespace pagefit {

/// What was opened and how it was read: shape, layout, channels, axis, band and notes.
class DataPanel : public QScrollArea {
public:
    DataPanel(Document& document, QAction& editImport);

private:
    void describeDataset();
    /// A line that is shown while `describe` has words for the analysis, with a button that makes the edit.
    void addChoice(const Edit& clearing, const char* tip, QString (*describe)(const Analysis&, const Batch&));

    Document& m_document;
    QLabel* m_title;
    QLabel* m_recognised;
    QLabel* m_facts;
    QLabel* m_notes;
    QBoxLayout* m_choices;
};

} // namespace pagefit
