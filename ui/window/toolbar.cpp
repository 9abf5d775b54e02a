#include "ui/window/toolbar.h"

#include "compute/base/errors.h"
#include "compute/fit/input_noise.h"
#include "compute/solve/gpu.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"
#include "ui/window/menus.h"

#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QStandardItemModel>
#include <QToolButton>

namespace pagefit {

Toolbar::Toolbar(Document& document, const Menus& menus) : m_document(document), m_solvers(new QComboBox)
{
    setObjectName("toolbar");
    setMovable(false);
    setIconSize({18, 18});

    auto* open = new QToolButton;
    open->setDefaultAction(&menus.open());
    open->setMenu(&menus.openMenu());
    open->setPopupMode(QToolButton::MenuButtonPopup);
    open->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    addWidget(open);
    addSeparator();
    addSolverChoice();
    addEstimatorChoice();
    addSwitch("Reject outliers", "reject",
              "Fit each page without its outliers. Otherwise they are only marked.", &Document::setRejecting,
              [](const FitOptions& options) { return options.outliers == OutlierMode::Reject; });
    addSwitch("Weigh by noise", "weigh",
              "Let each experiment count by its own noise. Otherwise all count alike.",
              &Document::setWeighing, [](const FitOptions& options) { return options.autoWeights; });
    addSolveButton(menus.solve());
    addSeparator();

    auto* exports = new QToolButton;
    exports->setObjectName("export");
    exports->setDefaultAction(menus.exportMenu().menuAction());
    exports->setPopupMode(QToolButton::InstantPopup);
    exports->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    addWidget(exports);

    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(gap);
    addActions({&menus.undo(), &menus.redo()});
    // A toolbar takes its padding from the style sheet only when told of a change.
    QEvent restyled(QEvent::StyleChange);
    ensurePolished();
    changeEvent(&restyled);
}

void Toolbar::addSolverChoice()
{
    m_solvers->setObjectName("solver");
    m_solvers->setAccessibleName("Solver");
    m_solvers->setFocusPolicy(Qt::TabFocus);
    m_solvers->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    for (const char* solver : {"auto", "gpu", "cpu", "eigen"})
        m_solvers->addItem(solverText(solver), solver);
    m_solvers->setToolTip(plainToolTip(
        "Auto takes the GPU where one is usable. GPU and CPU give the same bits; Eigen is the baseline."));
    addWidget(plainLabel("Solver", "muted"));
    addWidget(m_solvers);
    connect(m_solvers, &QComboBox::activated, this,
            [this] { m_document.setSolver(m_solvers->currentData().toString().toStdString()); });
    connect(&m_document, &Document::analysisChanged, this, &Toolbar::showSolver);

    m_gpuProbe.start(
        {}, [](const Progress&) { return gpuStatus(); },
        [this](const GpuStatus& gpu) {
            QStandardItem* item =
                static_cast<QStandardItemModel*>(m_solvers->model())->item(m_solvers->findData("gpu"));
            item->setEnabled(gpu.usable);
            item->setToolTip(
                plainToolTip(gpu.usable ? toQString(gpu.name) : "Not usable: " + toQString(gpu.reason)));
        });
}

void Toolbar::addEstimatorChoice()
{
    auto* choice = new QComboBox;
    choice->setObjectName("estimator");
    choice->setAccessibleName("Estimator");
    choice->setFocusPolicy(Qt::TabFocus);
    choice->setEnabled(false);
    choice->setToolTip(
        plainToolTip("H1 takes the noise to lie on the outputs, H2 on the inputs, and Hv on both."));
    // In the order of ResponseEstimator.
    choice->addItems({"H1", "H2", "Hv"});
    addWidget(plainLabel("Estimator", "muted"));
    addWidget(choice);
    connect(choice, &QComboBox::activated, this, [this](int index) {
        FitOptions options = m_document.analysis().options;
        options.estimator = static_cast<ResponseEstimator>(index);
        m_document.setOptions(options, "change the estimator");
    });
    connect(&m_document, &Document::analysisChanged, choice, [this, choice] {
        choice->setEnabled(m_document.canSolve());
        choice->setCurrentIndex(static_cast<int>(m_document.analysis().options.estimator));
    });
    connect(&m_document, &Document::datasetChanged, choice, [this, choice] {
        for (int index = 0; index < choice->count(); ++index) {
            QString obstacle;
            try {
                requireSuitedEstimator(m_document.dataset()->batch(), static_cast<ResponseEstimator>(index));
            } catch (const InputError& error) {
                obstacle = toQString(error.cause());
            }
            QStandardItem* item = static_cast<QStandardItemModel*>(choice->model())->item(index);
            item->setEnabled(obstacle.isEmpty());
            item->setToolTip(plainToolTip(obstacle));
        }
    });
}

void Toolbar::showSolver()
{
    // The command line and saved analyses may name any solver.
    const std::string& solver = m_document.analysis().solver;
    if (m_solvers->findData(toQString(solver)) < 0)
        m_solvers->addItem(solverText(solver), toQString(solver));
    m_solvers->setCurrentIndex(m_solvers->findData(toQString(solver)));
}

void Toolbar::addSwitch(const char* text, const char* name, const char* tip, void (Document::*set)(bool),
                        bool (*isOn)(const FitOptions&))
{
    auto* box = new QCheckBox(text);
    box->setObjectName(name);
    box->setEnabled(false);
    box->setFocusPolicy(Qt::TabFocus);
    box->setToolTip(plainToolTip(tip));
    addWidget(box);
    connect(box, &QCheckBox::clicked, &m_document, set);
    connect(&m_document, &Document::analysisChanged, box, [this, box, isOn] {
        // Local models can do without outliers, but weigh no rows.
        const auto& dataset = m_document.dataset();
        box->setEnabled(dataset && dataset->canExcludeRows() &&
                        (dataset->fitsRows() || !isOn({.autoWeights = true})));
        box->setChecked(isOn(m_document.analysis().options));
    });
}

void Toolbar::addSolveButton(QAction& solve)
{
    QPushButton* button = namedButton("Solve", "solve", "primary");
    button->setIcon(themedIcon("solve", &Theme::surface));
    button->setToolTip("Fit and check every page (F5)");
    button->setEnabled(solve.isEnabled());
    button->setFocusPolicy(Qt::TabFocus);
    addWidget(button);
    connect(button, &QPushButton::clicked, &solve, &QAction::trigger);
    connect(&solve, &QAction::enabledChanged, button, &QWidget::setEnabled);
}

} // namespace pagefit
