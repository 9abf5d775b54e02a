#pragma once

#include "ui/document/document.h"

#include <QFrame>

class QCheckBox;
class QLabel;
class QSortFilterProxyModel;
class QTableView;

namespace pagefit {

class OutlierModel;

/// The worst outliers as a sortable table. Choosing one selects it in every view.
class OutlierList : public QFrame {
public:
    explicit OutlierList(Document& document);

private:
    void setUpTable();
    void describeSolution();
    void filter();
    void followSelection();

    Document& m_document;
    OutlierModel* m_model;
    QSortFilterProxyModel* m_sorted;
    QTableView* m_table;
    QLabel* m_count;
    QCheckBox* m_isolatedOnly;
};

/// Selects the next outlier along the axis, or the one before. It keeps to the isolated ones, if there are
/// any, unless a suspect experiment is selected.
void stepOutlier(Document& document, bool forwards);

} // namespace pagefit
