#pragma once

#include "compute/modal/model.h"
#include "compute/rotation/whirl.h"

#include <QWidget>

class QCheckBox;
class QStandardItemModel;
class QTableView;

namespace pagefit {

/// The modes with their intervals, each with a cross that deletes it. Those that are not physical are folded
/// away.
class ModeList : public QWidget {
    Q_OBJECT
public:
    ModeList();

    /// Null empties it.
    void showModel(const Model* model, std::span<const Whirl> whirls);

signals:
    void chosen(std::size_t mode);
    void deleteClicked(std::size_t mode);

private:
    void fold();
    void fitColumns();

    QStandardItemModel* m_modes;
    QTableView* m_table;
    QCheckBox* m_unfolded;
    std::vector<bool> m_physical;
};

} // namespace pagefit
