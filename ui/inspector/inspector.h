#pragma once

#include "ui/document/document.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QTableView;

namespace pagefit {

class InspectedPage;

/// One page in full: measured against fitted, the residuals, X with its errors, rank and digits.
class Inspector : public QFrame {
public:
    explicit Inspector(Document& document);

private:
    [[nodiscard]] QLayout* makeHeading();
    void setUpAnswer();
    void listOutputs();
    void describePage();

    Document& m_document;
    InspectedPage* m_page;
    QLabel* m_title;
    QComboBox* m_outputs;
    QLabel* m_residual;
    QLabel* m_facts;
    QTableView* m_answer;
};

} // namespace pagefit
