#pragma once

#include "io/import/import_response.h"
#include "ui/document/job_runner.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLayout;
class QStandardItem;
class QStandardItemModel;

namespace pagefit {

class ResponsePreview;

/// The part of the import dialog for a finished response: its arrays or columns, what they are, and its axis.
class ResponsePage : public QWidget {
    Q_OBJECT
public:
    /// Ticks what the choice and the names settle. Nothing is read until the page is shown.
    ResponsePage(const Source& source, ArrayChoice choice, ResponseOffer offer, QWidget* parent = nullptr);

    [[nodiscard]] ArrayChoice choice() const;
    /// Null until the choice has been read.
    [[nodiscard]] const std::shared_ptr<const Response>& response() const { return m_response; }

signals:
    void changed();

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QWidget* makeTable();
    [[nodiscard]] QLayout* makeFields();
    void followTick(const QStandardItem* item);
    void check();

    std::shared_ptr<const Source> m_source;
    ArrayChoice m_choice; ///< whose response stays as it came until a tick changes
    ResponseOffer m_offer;
    std::shared_ptr<const Response> m_response;
    QStandardItemModel* m_table;
    QComboBox* m_parts;
    QComboBox* m_axis;
    QComboBox* m_unit;
    ResponsePreview* m_preview;
    QLabel* m_outcome;
    QLabel* m_details;
    JobRunner m_reader;
};

} // namespace pagefit
