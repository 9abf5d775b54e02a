#pragma once

#include "ui/document/document.h"

#include <QAbstractListModel>

namespace pagefit {

/// A line for each experiment, which is ticked while it is in the fit.
class ExperimentModel : public QAbstractListModel {
public:
    enum Role {
        ScoreRole = Qt::UserRole, ///< the median score, or NaN
        BarRole,                  ///< the same from 0 to 1
        SuspectRole,
    };

    explicit ExperimentModel(Document& document, QObject* parent = nullptr);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    void refresh();
    [[nodiscard]] RowVerdict verdictOn(std::size_t row) const;
    [[nodiscard]] QString toolTip(std::size_t row) const;

    Document& m_document;
    int m_rows = 0;
    double m_fullBar = 1;
};

} // namespace pagefit
