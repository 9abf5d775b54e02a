#pragma once

#include "ui/document/baseline.h"

#include <QMainWindow>

namespace pagefit {

class Preferences;
class TimePlot;

/// The verdict and the tabs of plots, with the panels docked around them.
class Workspace : public QMainWindow {
public:
    Workspace(Document& document, const Baseline& baseline, QAction& editImport);

    [[nodiscard]] QTabWidget& tabs() const { return *m_tabs; }
    /// One to show or hide each panel, and the plot of differences.
    [[nodiscard]] const QList<QAction*>& panelActions() const { return m_panelActions; }

    void restoreLayout(const Preferences& preferences);
    void saveLayout(Preferences& preferences) const;
    void resetLayout();

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QWidget* makeResidualsTab(const Baseline& baseline);
    [[nodiscard]] QDockWidget* makeDock(const QString& title, QWidget* panel);
    void showEvidence(const Evidence& evidence, Topic topic);
    void showTabsThatApply();

    Document& m_document;
    QTabWidget* m_tabs;
    TimePlot* m_time;
    std::optional<Stretch> m_stretchShown;
    QList<QDockWidget*> m_docks;
    QAction* m_showDifference;
    QList<QAction*> m_panelActions;
    std::optional<QByteArray> m_panelsToRestore;
};

} // namespace pagefit
