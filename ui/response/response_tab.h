#pragma once

#include "ui/document/job_runner.h"
#include "ui/response/entry_tab.h"

class QStackedWidget;

namespace pagefit {

class StatementList;

/// The entries of X, or of what follows from it, as frequency responses over those that are kept for
/// comparison.
class ResponseTab : public EntryTab {
    Q_OBJECT
public:
    explicit ResponseTab(Document& document);

protected:
    void updateControls() override;

private:
    void addKinds();
    void addOverlayControls();
    void listQuantities();
    void listOverlays(QMenu& menu);
    void readOverlays(const QStringList& paths);
    void pin(bool on);
    void changeOverlays(const QString& what, const std::function<void(Overlays&)>& edit);
    void makeScene();

    Overlays m_drawnOverlays;
    QStackedWidget* m_plots;
    QComboBox* m_quantity;
    QComboBox* m_kind;
    StatementList* m_statements;
    QList<QAction*> m_bodeOnly;
    QAction* m_coherence = nullptr;
    QAction* m_pin = nullptr;
    JobRunner m_making;
    JobRunner m_reading;
};

} // namespace pagefit
