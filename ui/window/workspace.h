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

    using Applies = std::function<bool(const OpenDataset&)>;
    /// A further tab, which is hidden for data to which it does not apply. Returns the view.
    QWidget* addView(QWidget* view, const QString& title, Applies applies);

    [[nodiscard]] QAction& showDifference() const { return *m_showDifference; }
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
    [[nodiscard]] QWidget* makeExperimentsOrPoints();
    void showEntry(std::size_t input, std::size_t output);
    /// The entry of a driving point, or of a point of a roving test. False if the name is neither.
    [[nodiscard]] bool showPoint(const std::string& name);
    void showEvidence(const Evidence& evidence, Topic topic);
    void showTabsThatApply();
    /// The experiments and the inspector, which have nothing to show of a finished response.
    void setPanelsAside(bool aside);

    Document& m_document;
    QTabWidget* m_tabs;
    QList<Applies> m_applies; ///< for each tab
    TimePlot* m_time;
    QWidget* m_response = nullptr;
    QWidget* m_timeTab = nullptr;
    QWidget* m_shapes = nullptr;
    QWidget* m_residuals = nullptr;
    QWidget* m_outliers = nullptr;
    /// Until the inspector has opened once. From then on it is as the user leaves it.
    bool m_inspectorOnClick = true;
    std::optional<Stretch> m_stretchShown;
    std::string m_pointShown;
    QList<QDockWidget*> m_docks;
    QList<QDockWidget*> m_setAside;
    QAction* m_showDifference;
    QList<QAction*> m_panelActions;
    std::optional<QByteArray> m_panelsToRestore;
};

} // namespace pagefit
