#pragma once

#include "ui/document/baseline.h"

#include <QMainWindow>

namespace pagefit {

class Modelling;
class Preferences;
class TimePlot;

/// The verdict and the tabs of plots, with the panels docked around them.
class Workspace : public QMainWindow {
public:
    Workspace(Document& document, const Baseline& baseline, Modelling& modelling, QAction& editImport);

    [[nodiscard]] QTabWidget& tabs() const { return *m_tabs; }
    /// One to show or hide each panel, and the plot of differences.
    [[nodiscard]] const QList<QAction*>& panelActions() const { return m_panelActions; }

    void restoreLayout(const Preferences& preferences);
    void saveLayout(Preferences& preferences);
    void resetLayout();

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QWidget* makeResidualsTab(const Baseline& baseline);
    [[nodiscard]] QDockWidget* makeDock(const QString& title, QWidget* panel);
    void showEvidence(const Evidence& evidence, Topic topic);
    void showTabsThatApply();
    /// The experiments and the inspector, which have nothing to show of a finished response.
    void setPanelsAside(bool aside);

    Document& m_document;
    QTabWidget* m_tabs;
    TimePlot* m_time;
    std::optional<Stretch> m_stretchShown;
    QList<QDockWidget*> m_docks;
    QList<QDockWidget*> m_setAside;
    QAction* m_showDifference;
    QList<QAction*> m_panelActions;
    std::optional<QByteArray> m_panelsToRestore;
};

} // namespace pagefit
