#include "ui/shapes/shapes_tab.h"

#include "io/results/contents/summary.h"
#include "ui/commands/file_dialogs.h"
#include "ui/panels/statement_list.h"
#include "ui/shapes/indicator_plot.h"
#include "ui/shapes/mac_plot.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <numbers>

namespace pagefit {
namespace {

constexpr int cursorKey = -1;
constexpr int allModesKey = INT_MAX;
/// More could not be told apart.
constexpr std::size_t mostModesAtOnce = 24;

/// From the index of one of the other shapes to its key, and back.
int otherKey(int index)
{
    return -2 - index;
}

} // namespace

ShapesTab::ShapesTab(Document& document, Modelling& modelling)
    : m_document(document), m_modelling(modelling), m_plot(new ShapePlot(document)),
      m_mac(new MacPlot(document)), m_indicator(new IndicatorPlot(document)), m_list(plainTable("shapeList")),
      m_modes(new QStandardItemModel(this)), m_beside(new QComboBox), m_scaling(wrappedLabel({}, "muted")),
      m_statements(new StatementList(document))
{
    setLayout(columnOf({makeBar(),
                        {rowOf({{columnOf({{m_plot, 7}, {m_indicator, 3}}, 0), 1}, makeSide()}, 0), 1},
                        m_statements},
                       0, QMargins()));
    connect(&modelling, &Modelling::changed, this, &ShapesTab::followModel);
    connect(m_mac, &MacPlot::pairChosen, this, &ShapesTab::showPair);
    connect(m_indicator, &IndicatorPlot::pageChosen, this, [this] { m_list->selectRow(0); });
    connect(&document.view(), &ViewState::selectionChanged, this, [this] {
        if (isVisible() && (m_list->currentIndex().row() == 0 || m_beside->currentData() == cursorKey))
            showShapes();
    });
}

bool ShapesTab::appliesTo(const OpenDataset& dataset)
{
    return dataset.hertzPerKey > 0 && dataset.batch().inputs.size() * dataset.batch().outputs.size() > 1;
}

QToolBar* ShapesTab::makeBar()
{
    auto* bar = new QToolBar;
    bar->setObjectName("shapesBar");
    QAction* moving = bar->addAction("Move");
    moving->setCheckable(true);
    moving->setToolTip("Otherwise the shapes stand at their greatest deflection (Space)");
    moving->setShortcut(Qt::Key_Space);
    connect(moving, &QAction::toggled, m_plot, &ShapePlot::setMoving);
    moving->setChecked(true);
    QAction* numbered = bar->addAction("Nodes");
    numbered->setCheckable(true);
    numbered->setToolTip("Show the numbers of the nodes");
    connect(numbered, &QAction::toggled, m_plot, &ShapePlot::setNumbered);
    addViews(*bar);

    auto* reach = new QSlider(Qt::Horizontal);
    reach->setAccessibleName("Amplitude");
    reach->setRange(0, 60);
    reach->setValue(qRound(100 * Pose().reach));
    reach->setFixedWidth(6 * fontMetrics().height());
    reach->setFocusPolicy(Qt::TabFocus);
    connect(reach, &QSlider::valueChanged, m_plot,
            [this](int percent) { m_plot->setReach(static_cast<float>(percent) / 100); });
    m_beside->setObjectName("beside");
    m_beside->setAccessibleName("The shape beside it");
    m_beside->setMinimumContentsLength(22);
    m_beside->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(m_beside, &QComboBox::activated, this, &ShapesTab::showShapes);
    bar->addWidget(frameOf(
        rowOf({plainLabel("Amplitude", "muted"), reach, plainLabel("Beside it", "muted"), m_beside, {}}, 8,
              QMargins(8, 0, 8, 0))));
    for (const auto& [title, noun, file] : {std::tuple{"Geometry", "a geometry", &StructureChoice::geometry},
                                            {"Compare", "other shapes", &StructureChoice::otherShapes}}) {
        auto* menu = new QMenu(title, this);
        addFile(*menu, noun, file);
        bar->addAction(menu->menuAction());
    }
    for (QAction* action : bar->actions())
        if (auto* button = qobject_cast<QToolButton*>(bar->widgetForAction(action))) {
            button->setObjectName(action->text());
            if (action->menu() != nullptr)
                button->setPopupMode(QToolButton::InstantPopup);
        }
    return bar;
}

void ShapesTab::addViews(QToolBar& bar)
{
    constexpr float quarter = std::numbers::pi_v<float> / 2;
    auto* menu = new QMenu("View", this);
    for (const auto& view : {std::pair{"At an angle", Camera()},
                             {"From the front", Camera{0, 0, 0.85F}},
                             {"From the side", Camera{quarter, 0, 0.85F}},
                             {"From above", Camera{0, quarter, 0.85F}}})
        menu->addAction(view.first, m_plot, [this, camera = view.second] { m_plot->setCamera(camera); });
    bar.addAction(menu->menuAction());
}

void ShapesTab::addFile(QMenu& menu, const QString& noun, std::filesystem::path StructureChoice::*file)
{
    const auto take = [this, file](const std::filesystem::path& path, const QString& what) {
        ImportSettings settings = m_document.analysis().import;
        settings.structure.*file = path;
        m_document.set(&Analysis::import, settings, what);
    };
    QAction* open = menu.addAction("Open " + noun + "…", this, [this, noun, take] {
        askForFiles(this, "Open " + noun, measurementFilters(),
                    [noun, take](const QStringList& paths) { take(toPath(paths.front()), "open " + noun); });
    });
    QAction* remove = menu.addAction("Remove", this, [noun, take] { take({}, "remove " + noun); });
    connect(&m_document, &Document::analysisChanged, this, [this, file, open, remove] {
        const std::filesystem::path& path = m_document.analysis().import.structure.*file;
        open->setEnabled(m_document.dataset() && m_document.dataset()->source);
        remove->setText("Remove " + plainMenuText(fromPath(path.filename())));
        remove->setVisible(!path.empty());
    });
}

QWidget* ShapesTab::makeSide()
{
    m_list->setAccessibleName("Shapes");
    m_list->setModel(m_modes);
    m_list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_modes->setHorizontalHeaderLabels({"Mode", "Hz", "Damping", "Complexity"});
    m_modes->horizontalHeaderItem(3)->setToolTip(
        "0% where all points move in phase or against it, and 100% for a wave that travels");
    m_list->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    for (int column = 0; const int digits : {7, 9, 10, 10})
        m_list->setColumnWidth(column++, digits * fontMetrics().horizontalAdvance('0'));
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& row) {
                const int key = row.siblingAtColumn(0).data(Qt::UserRole).toInt();
                if (row.row() > 1 && m_fitted && isVisible() && m_beside->currentData() != cursorKey) {
                    const PageAxis& axis = *m_fitted->dataset->axis;
                    m_document.view().selectPage(axis.pageAt(axis.nearestPosition(
                        m_fitted->model->modes.at(key).frequency / m_fitted->dataset->hertzPerKey)));
                }
                showShapes();
            });
    m_scaling->setObjectName("scaling");
    QWidget* side =
        frameOf(columnOf({{m_list, 1}, m_scaling, {m_mac, 1}}, 4, QMargins(4, 0, 8, 0)), "surface");
    side->setFixedWidth(41 * fontMetrics().horizontalAdvance('0'));
    return side;
}

void ShapesTab::showEvent(QShowEvent* /*event*/)
{
    m_modelling.setWatched(true);
    followModel();
}

void ShapesTab::hideEvent(QHideEvent* /*event*/)
{
    m_modelling.setWatched(false);
}

void ShapesTab::followModel()
{
    const bool applies = m_document.shown() && appliesTo(*m_document.dataset());
    const std::shared_ptr<const Solution> source = applies ? m_document.shown() : nullptr;
    const std::shared_ptr<const Solution> fitted = applies ? m_modelling.result() : nullptr;
    if (std::exchange(m_source, source) != source || m_fitted != fitted)
        m_mesh.reset();
    if (std::exchange(m_fitted, fitted) != fitted || m_modes->rowCount() == 0) {
        m_mac->setModel(m_fitted);
        m_indicator->setModel(m_fitted);
        listModes();
    }
    QString words = m_modelling.isFitting() ? "Fitting the model…" : m_modelling.failure();
    if (m_fitted && words.isEmpty())
        if (const std::vector<SummaryLine> lines = shapeLines(*m_fitted); !lines.empty())
            words = "Shapes " + toQString(lines.front().text) + '.';
    m_scaling->setText(words);
    QList<Statement> statements;
    if (m_fitted)
        for (const std::vector<Finding>* findings : {&m_fitted->shapes->findings, &m_fitted->model->findings})
            for (const Finding& finding : *findings)
                if (finding.severity != Severity::Note && !finding.folded)
                    statements.append(statementOf(finding));
    m_statements->setStatements(statements);
    showShapes();
}

void ShapesTab::listModes()
{
    const auto addRow = [this](int key, const QStringList& texts) {
        QList<QStandardItem*> items;
        for (const QString& text : texts)
            items.append(new QStandardItem(text));
        items.front()->setData(key, Qt::UserRole);
        m_modes->appendRow(items);
        if (texts.size() == 1)
            m_list->setSpan(m_modes->rowCount() - 1, 0, 1, m_modes->columnCount());
    };
    m_list->selectionModel()->reset();
    m_list->clearSpans();
    m_modes->setRowCount(0);
    m_beside->clear();
    m_beside->addItem("nothing");
    m_beside->addItem("the motion at the cursor", cursorKey);
    addRow(cursorKey, {"The motion at the cursor"});
    const std::vector<std::size_t> modes =
        m_fitted ? physicalModes(m_fitted->shapes->shapes) : std::vector<std::size_t>();
    if (!modes.empty())
        addRow(allModesKey,
               {modes.size() > mostModesAtOnce ? "The first " + countText(mostModesAtOnce, "mode")
                                               : "All modes"});
    for (const std::size_t index : modes) {
        const ModeShape& mode = m_fitted->shapes->shapes.modes[index];
        addRow(static_cast<int>(index),
               {countText(index + 1), numberText(mode.frequency, 5), percentText(mode.damping),
                QString::number(100 * mode.complexity(), 'f', 1) + '%'});
        m_beside->addItem(QString("mode %1 · %2 Hz").arg(index + 1).arg(numberText(mode.frequency)),
                          static_cast<int>(index));
    }
    if (const Shapes* others = m_fitted ? m_fitted->input->structure.otherShapes.get() : nullptr)
        for (int index = 0; const ModeShape& mode : others->modes) {
            m_beside->addItem(QString("other %1 · %2 Hz").arg(index + 1).arg(numberText(mode.frequency)),
                              otherKey(index));
            ++index;
        }
    m_list->selectRow(modes.empty() ? 0 : 2);
}

void ShapesTab::showPair(std::size_t mode, std::size_t partner)
{
    const int key = static_cast<int>(partner);
    m_beside->setCurrentIndex(m_beside->findData(m_fitted->shapes->otherMac.empty() ? key : otherKey(key)));
    m_list->setCurrentIndex(
        m_modes->match(m_modes->index(0, 0), Qt::UserRole, static_cast<int>(mode), 1, Qt::MatchExactly)
            .value(0));
    showShapes();
}

ShownShape ShapesTab::shapeFor(int key) const
{
    if (key != cursorKey)
        return key >= 0 ? shownMode(m_fitted->shapes->shapes, key)
                        : shownMode(*m_fitted->input->structure.otherShapes, otherKey(key), "Other");
    const Response response = movingResponse(m_fitted ? *m_fitted : *m_source);
    const std::size_t line =
        std::min(m_document.view().page().value_or(response.hertz.size() / 2), response.hertz.size() - 1);
    auto [shapes, reference] = deflectionAt(response, line);
    return {"Measured at " + numberText(response.hertz[line]) + " Hz, with " + toQString(reference) +
                (response.usable[line] != 0 ? "" : " (" + unexcitedText(m_source->analysis.options) + ')'),
            std::move(shapes.points), std::move(shapes.modes.front())};
}

void ShapesTab::showShapes()
{
    // Out of sight, only a model's shapes are wanted, for a report.
    if (!m_source || (!m_fitted && !isVisible()) || !m_list->currentIndex().isValid())
        return m_plot->setShapes(nullptr, {}, "Click Solve to see the shapes.");
    if (!m_mesh)
        m_mesh = meshOf(m_fitted ? *m_fitted : *m_source);
    const int key = m_list->currentIndex().siblingAtColumn(0).data(Qt::UserRole).toInt();
    std::vector<ShownShape> shapes;
    if (key == allModesKey) {
        for (const std::size_t mode : physicalModes(m_fitted->shapes->shapes))
            if (shapes.size() < mostModesAtOnce)
                shapes.push_back(shownMode(m_fitted->shapes->shapes, mode));
    } else {
        shapes.push_back(shapeFor(key));
        if (m_beside->currentData().isValid())
            shapes.push_back(shapeFor(m_beside->currentData().toInt()));
    }
    m_beside->setEnabled(key != allModesKey);
    m_plot->setShapes(m_mesh, std::move(shapes));
}

} // namespace pagefit
