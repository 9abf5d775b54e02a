#pragma once

#include "compute/modal/model.h"

#include <QWidget>

class QStandardItemModel;

namespace pagefit {

/// The modes with their intervals, each with a cross that deletes it.
class ModeList : public QWidget {
    Q_OBJECT
public:
    ModeList();

    /// Null empties it.
    void showModel(const Model* model);

signals:
    void chosen(std::size_t mode);
    void deleteClicked(std::size_t mode);

private:
    QStandardItemModel* m_modes;
};

} // namespace pagefit
