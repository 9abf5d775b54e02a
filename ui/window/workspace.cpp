#include "ui/window/workspace.h"

#include "ui/document/preferences.h"
#include "ui/inspector/inspector.h"
#include "ui/model/model_tab.h"
#include "ui/outliers/outlier_list.h"
#include "ui/outliers/score_map_plot.h"
#include "ui/panels/data_panel.h"
#include "ui/panels/experiments_panel.h"
#include "ui/panels/verdict_panel.h"
#include "ui/residuals/difference_plot.h"
#include "ui/residuals/error_map_plot.h"
#include "ui/residuals/residual_plot.h"
#include "ui/response/response_tab.h"
#include "ui/style/widgets.h"
#include "ui/time/time_plot.h"
#include "ui/window/dock_state.h"

namespace pagefit {
namespace {

enum ViewTab { OfResponse, OfTime, OfModel, OfResiduals, OfOutliers, OfSolvers };

QSplitter* splitTab(const char* name, std::initializer_list<QWidget*> parts, const QList<int>& sizes)
{
    auto* tab = new QSplitter(Qt::Vertical);
    tab->setObjectName(name);
    tab->setChildrenCollapsible(false);
    for (QWidget* part : parts)
        tab->addWidget(part);
    tab->setSizes(sizes);
    return tab;
}

} // namespace

Workspace::Workspace(Document& document, const Baseline& baseline, Modelling& modelling, QAction& editImport)
    : m_document(document), m_tabs(new QTabWidget), m_time(new TimePlot(document)),
      m_showDifference(new QAction("Difference from Eigen", this))
{
    m_tabs->setObjectName("views");
    m_tabs->addTab(new ResponseTab(document), "Response");
    m_tabs->addTab(scrollIn(new QScrollArea, m_time), "Time");
    m_tabs->addTab(new ModelTab(document, modelling), "Model");
    m_tabs->addTab(makeResidualsTab(baseline), "Residuals");
    m_tabs->addTab(
        splitTab("outliersTab", {new ScoreMapPlot(document), new OutlierList(document)}, {6000, 4000}),
        "Outliers");
    m_tabs->setCurrentIndex(OfResiduals);

    auto* verdict = new VerdictPanel(document, baseline);
    setCentralWidget(frameOf(columnOf({verdict, {m_tabs, 1}}, 0, QMargins()), "surface"));

    m_docks = {makeDock("Data", new DataPanel(document, editImport)),
               makeDock("Experiments", new ExperimentsPanel(document)),
               makeDock("Page inspector", new Inspector(document))};
    m_panelActions.append(m_showDifference);
    resetLayout();

    connect(&document, &Document::datasetChanged, this, &Workspace::showTabsThatApply);
    // In the Time tab a drag picks the stretch, until another tool is chosen.
    connect(m_tabs, &QTabWidget::currentChanged, this,
            [this, before = std::optional<DragTool>()](int tab) mutable {
                ViewState& view = m_document.view();
                const DragTool tool = tab == OfTime ? DragTool::Band : before.value_or(view.tool());
                before = tab == OfTime ? std::optional(view.tool()) : std::nullopt;
                view.setTool(tool);
            });
    connect(verdict, &VerdictPanel::evidenceWanted, this, &Workspace::showEvidence);
    connect(verdict, &VerdictPanel::differenceWanted, this, [this] {
        m_showDifference->setChecked(m_tabs->currentIndex() != OfResiduals || !m_showDifference->isChecked());
    });
}

QWidget* Workspace::makeResidualsTab(const Baseline& baseline)
{
    auto* difference = new DifferencePlot(m_document, baseline);
    QSplitter* tab =
        splitTab("residualsTab", {new ResidualPlot(m_document), new ErrorMapPlot(m_document), difference},
                 {5000, 5000, 0});
    difference->hide();
    m_showDifference->setCheckable(true);
    connect(m_showDifference, &QAction::toggled, this, [this, tab, difference](bool on) {
        difference->setVisible(on);
        tab->setSizes({5000, 5000, on ? 5000 : 0});
        m_tabs->setCurrentWidget(tab);
    });
    return tab;
}

QDockWidget* Workspace::makeDock(const QString& title, QWidget* panel)
{
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(title);
    dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
    dock->setAllowedAreas(Qt::LeftDockWidgetArea | Qt::RightDockWidgetArea);
    panel->setMinimumWidth(22 * fontMetrics().horizontalAdvance('0'));
    dock->setWidget(panel);
    m_panelActions.append(dock->toggleViewAction());
    return dock;
}

void Workspace::showTabsThatApply()
{
    // Whoever starts with a recording wants its response.
    const OpenDataset& dataset = *m_document.dataset();
    if ((m_time->hasData() && !isVisible()) || (dataset.isFinished() && m_tabs->currentIndex() != OfModel))
        m_tabs->setCurrentIndex(OfResponse);
    m_tabs->setTabVisible(OfTime, m_time->hasData());
    m_tabs->setTabVisible(OfModel, dataset.hertzPerKey > 0);
    m_tabs->setTabVisible(OfResiduals, !dataset.isFinished());
    m_tabs->setTabVisible(OfOutliers, dataset.hasExperiments());
    m_tabs->setTabVisible(OfSolvers, !dataset.isFinished());
    m_showDifference->setEnabled(!dataset.isFinished());
    if (isVisible())
        setPanelsAside(dataset.isFinished());
}

void Workspace::setPanelsAside(bool aside)
{
    for (QDockWidget* dock : m_docks.mid(1)) {
        if (aside && !dock->isHidden()) {
            m_setAside.append(dock);
            dock->hide();
        } else if (!aside && m_setAside.removeAll(dock) > 0) {
            dock->show();
        }
    }
}

void Workspace::showEvidence(const Evidence& evidence, Topic topic)
{
    ViewState& view = m_document.view();
    const std::optional<std::size_t> row =
        evidence.rows.empty() ? std::nullopt : std::optional(evidence.rows.front());
    // Each click goes on to the next place.
    const auto next = [](const auto& places, const auto& shown) {
        const auto place = std::ranges::find(places, shown);
        return place != places.end() && place + 1 != places.end() ? *(place + 1) : places.front();
    };
    const bool measured = topic == Topic::Measurement || !m_document.canSolve();
    if (!evidence.cells.empty()) {
        m_tabs->setCurrentIndex(OfOutliers);
        const Cell cell = next(evidence.cells, Cell{view.page().value_or(0), view.row().value_or(maxRows)});
        view.selectCell(cell.page, cell.row);
    } else if (m_time->hasData() && (!evidence.stretches.empty() || (measured && evidence.pages.empty()))) {
        m_tabs->setCurrentIndex(OfTime);
        view.selectRow(row);
        if (evidence.stretches.empty())
            m_time->resetZoom();
        else
            m_time->showStretch(
                m_stretchShown.emplace(next(evidence.stretches, m_stretchShown.value_or(Stretch()))));
    } else if (!evidence.pages.empty()) {
        m_tabs->setCurrentIndex(measured && !row ? OfResponse : OfResiduals);
        view.selectCell(next(evidence.pages, view.page().value_or(0)), row);
    } else if (m_document.canSolve()) {
        m_tabs->setCurrentIndex(OfResiduals);
        view.selectRow(row);
    }
}

void Workspace::restoreLayout(const Preferences& preferences)
{
    m_panelsToRestore = preferences.value("layout/panels").toByteArray();
    QStringList names;
    std::ranges::transform(m_docks, std::back_inserter(names), &QObject::objectName);
    if (!isSoundDockState(*m_panelsToRestore, names))
        m_panelsToRestore->clear();
    for (const ViewTab tab : {OfResponse, OfModel})
        static_cast<EntryTab*>(m_tabs->widget(tab))->restoreSwitches(preferences);
    for (QSplitter* splitter : findChildren<QSplitter*>()) {
        splitter->restoreState(preferences.value("layout/" + splitter->objectName()).toByteArray());
        // Only the sizes are the user's. Anything else that differs is damage.
        splitter->setOrientation(Qt::Vertical);
        splitter->setHandleWidth(-1);
    }
}

void Workspace::saveLayout(Preferences& preferences)
{
    // Behind the start page the panels have no sizes worth keeping.
    if (!isVisible())
        return;
    setPanelsAside(false);
    preferences.setValue("layout/panels", saveState(Preferences::version));
    for (const ViewTab tab : {OfResponse, OfModel})
        static_cast<EntryTab*>(m_tabs->widget(tab))->saveSwitches(preferences);
    for (const QSplitter* splitter : findChildren<QSplitter*>())
        preferences.setValue("layout/" + splitter->objectName(), splitter->saveState());
}

void Workspace::resetLayout()
{
    for (QDockWidget* dock : m_docks) {
        addDockWidget(dock == m_docks.back() ? Qt::RightDockWidgetArea : Qt::LeftDockWidgetArea, dock);
        dock->setFloating(false);
        dock->show();
    }
    const int digit = fontMetrics().horizontalAdvance('0');
    const int inspector = std::clamp(width() / 5, 38 * digit, 50 * digit);
    resizeDocks(m_docks, {28 * digit, 28 * digit, inspector}, Qt::Horizontal);
    const int upper = std::min(16 * fontMetrics().height(), height() / 2);
    resizeDocks(m_docks.first(2), {upper, height() - upper}, Qt::Vertical);
}

void Workspace::showEvent(QShowEvent* event)
{
    QMainWindow::showEvent(event);
    // Docks take their sizes only once the workspace has its own.
    if (const auto panels = std::exchange(m_panelsToRestore, std::nullopt);
        panels && !restoreState(*panels, Preferences::version))
        resetLayout();
    setPanelsAside(m_document.dataset() && m_document.dataset()->isFinished());
}

} // namespace pagefit
