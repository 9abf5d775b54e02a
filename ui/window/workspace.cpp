#include "ui/window/workspace.h"

#include "ui/document/preferences.h"
#include "ui/document/series_session.h"
#include "ui/inspector/inspector.h"
#include "ui/model/model_tab.h"
#include "ui/outliers/outlier_list.h"
#include "ui/outliers/score_map_plot.h"
#include "ui/panels/data_panel.h"
#include "ui/panels/experiments_panel.h"
#include "ui/panels/points_panel.h"
#include "ui/panels/verdict_panel.h"
#include "ui/residuals/difference_plot.h"
#include "ui/residuals/error_map_plot.h"
#include "ui/residuals/residual_plot.h"
#include "ui/response/response_tab.h"
#include "ui/series/series_views.h"
#include "ui/shapes/shapes_tab.h"
#include "ui/style/widgets.h"
#include "ui/time/time_plot.h"
#include "ui/window/dock_state.h"

namespace pagefit {
namespace {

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
    m_response = addView(new ResponseTab(document), "Response", [](const OpenDataset&) { return true; });
    QWidget* series = addView(makeSeriesTab(document), "Series", [&document](const OpenDataset&) {
        return document.series().series() != nullptr;
    });
    addView(makeLoopTab(document), "Loop", mayHoldLoop);
    m_timeTab = addView(scrollIn(new QScrollArea, m_time), "Time",
                        [](const OpenDataset& open) { return !open.envelopes.empty(); });
    addView(new ModelTab(document, modelling), "Model",
            [](const OpenDataset& open) { return open.hertzPerKey > 0; });
    m_shapes = addView(new ShapesTab(document, modelling), "Shapes", ShapesTab::appliesTo);
    m_residuals = addView(makeResidualsTab(baseline), "Residuals",
                          [](const OpenDataset& open) { return !open.isFinished(); });
    m_outliers = addView(
        splitTab("outliersTab", {new ScoreMapPlot(document), new OutlierList(document)}, {6000, 4000}),
        "Outliers", &OpenDataset::hasExperiments);
    m_tabs->setCurrentWidget(m_residuals);

    // In the place of a menu bar it spans the panels too, and so takes fewer lines.
    auto* verdict = new VerdictPanel(document);
    setMenuWidget(verdict);
    setCentralWidget(frameOf(columnOf({m_tabs}, 0, QMargins()), "surface"));

    m_docks = {makeDock("Data",
                        frameOf(columnOf({makeMemberList(document), {new DataPanel(document, editImport), 1}},
                                         0, QMargins()))),
               makeDock("Experiments", makeExperimentsOrPoints()),
               makeDock("Page inspector", new Inspector(document))};
    m_panelActions.append(m_showDifference);
    m_docks.back()->widget()->setMinimumWidth(38 * fontMetrics().horizontalAdvance('0'));
    connect(m_docks.back()->toggleViewAction(), &QAction::triggered, this,
            [this] { m_inspectorOnClick = false; });
    resetLayout();

    connect(&document, &Document::datasetChanged, this, &Workspace::showTabsThatApply);
    connect(&document.series(), &SeriesSession::opened, this,
            [this, series] { m_tabs->setCurrentWidget(series); });
    // In the Time tab a drag picks the stretch, until another tool is chosen.
    connect(m_tabs, &QTabWidget::currentChanged, this, [this, before = std::optional<DragTool>()]() mutable {
        const bool inTime = m_tabs->currentWidget() == m_timeTab;
        ViewState& view = m_document.view();
        const DragTool tool = inTime ? DragTool::Band : before.value_or(view.tool());
        before = inTime ? std::optional(view.tool()) : std::nullopt;
        view.setTool(tool);
    });
    connect(verdict, &VerdictPanel::evidenceWanted, this, &Workspace::showEvidence);
    connect(&document.view(), &ViewState::inspectionWanted, this, [this] {
        if (m_inspectorOnClick && m_document.canSolve()) {
            m_inspectorOnClick = false;
            m_docks.back()->show();
        }
    });
}

QWidget* Workspace::addView(QWidget* view, const QString& title, Applies applies)
{
    m_tabs->addTab(view, title);
    m_applies.append(std::move(applies));
    return view;
}

QWidget* Workspace::makeExperimentsOrPoints()
{
    auto* points = new PointsPanel(m_document);
    auto* either = new QStackedWidget;
    either->addWidget(new ExperimentsPanel(m_document));
    either->addWidget(points);
    connect(points, &PointsPanel::visitChosen, this, [this](const Visit& visit) {
        if (visit.merged)
            showEntry(visit.input, visit.output);
    });
    connect(&m_document, &Document::datasetChanged, either, [either, this] {
        const bool roving = !m_document.dataset()->input.visits.empty();
        either->setCurrentIndex(roving ? 1 : 0);
        either->parentWidget()->setWindowTitle(roving ? "Points" : "Experiments");
    });
    return either;
}

void Workspace::showEntry(std::size_t input, std::size_t output)
{
    m_tabs->setCurrentWidget(m_response);
    static_cast<EntryTab*>(m_response)->enlarge(input, {output});
}

bool Workspace::showPoint(const std::string& name)
{
    const std::vector<Visit>& visits = m_document.dataset()->input.visits;
    const Response& response = m_document.shown()->response;
    const auto output = std::ranges::find(response.outputs, name,
                                          [](const Channel& channel) { return pointName(pointOf(channel)); });
    const auto input = std::ranges::find_if(response.inputs, [&](const Channel& channel) {
        return output != response.outputs.end() &&
               pointOf(channel).withoutSign() == pointOf(*output).withoutSign();
    });
    const auto visit = std::ranges::find(visits, name, &Visit::name);
    if (input != response.inputs.end())
        showEntry(input - response.inputs.begin(), output - response.outputs.begin());
    else if (visit != visits.end() && visit->merged)
        showEntry(visit->input, visit->output);
    else
        return false;
    return true;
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
    if ((m_time->hasData() && !isVisible()) || !m_applies[m_tabs->currentIndex()](dataset))
        m_tabs->setCurrentWidget(m_response);
    for (int tab = 0; tab < m_tabs->count(); ++tab)
        m_tabs->setTabVisible(tab, m_applies[tab](dataset));
    if (!isVisible() && dataset.isFinished() && dataset.input.structure.geometry &&
        ShapesTab::appliesTo(dataset))
        m_tabs->setCurrentWidget(m_shapes);
    m_showDifference->setEnabled(!dataset.isFinished());
    if (isVisible())
        setPanelsAside(dataset.isFinished());
}

void Workspace::setPanelsAside(bool aside)
{
    for (QDockWidget* dock : m_docks.mid(1)) {
        const bool empty = aside && (dock == m_docks.back() || m_document.dataset()->input.visits.empty());
        if (empty && !dock->isHidden()) {
            m_setAside.append(dock);
            dock->hide();
        } else if (!empty && m_setAside.removeAll(dock) > 0) {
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
    if (!evidence.channels.empty() && m_document.shown() &&
        showPoint(m_pointShown = next(evidence.channels, m_pointShown)))
        return;
    if (!evidence.cells.empty()) {
        m_tabs->setCurrentWidget(m_outliers);
        const Cell cell = next(evidence.cells, Cell{view.page().value_or(0), view.row().value_or(maxRows)});
        view.inspect(cell.page, cell.row);
    } else if (m_time->hasData() && (!evidence.stretches.empty() || (measured && evidence.pages.empty()))) {
        m_tabs->setCurrentWidget(m_timeTab);
        view.selectRow(row);
        if (evidence.stretches.empty())
            m_time->resetZoom();
        else
            m_time->showStretch(
                m_stretchShown.emplace(next(evidence.stretches, m_stretchShown.value_or(Stretch()))));
    } else if (!evidence.pages.empty()) {
        m_tabs->setCurrentWidget(measured && !row ? m_response : m_residuals);
        view.selectCell(next(evidence.pages, view.page().value_or(0)), row);
        if (m_tabs->currentWidget() == m_residuals)
            Q_EMIT view.inspectionWanted();
    } else if (m_document.canSolve()) {
        m_tabs->setCurrentWidget(m_residuals);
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
    m_inspectorOnClick = preferences.value("layout/inspectorOnClick", m_panelsToRestore->isEmpty()).toBool();
    for (EntryTab* tab : findChildren<EntryTab*>())
        tab->restoreSwitches(preferences);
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
    preferences.setValue("layout/inspectorOnClick", m_inspectorOnClick && m_docks.back()->isHidden());
    for (const EntryTab* tab : findChildren<EntryTab*>())
        tab->saveSwitches(preferences);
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
    resizeDocks(m_docks, {26 * digit, 26 * digit, 38 * digit}, Qt::Horizontal);
    const int upper = std::min(16 * fontMetrics().height(), height() / 2);
    resizeDocks(m_docks.first(2), {upper, height() - upper}, Qt::Vertical);
    m_docks.back()->hide();
    m_inspectorOnClick = true;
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
