#include "ui/window/menus.h"

#include "ui/commands/file_commands.h"
#include "ui/compare/audit_dialog.h"
#include "ui/compare/selftest_dialog.h"
#include "ui/document/examples.h"
#include "ui/export/plot_exports.h"
#include "ui/outliers/outlier_list.h"
#include "ui/plots/plot.h"
#include "ui/series/series_views.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/window/help.h"
#include "ui/window/main_window.h"
#include "ui/window/workspace.h"

#include <QActionGroup>
#include <QInputDialog>
#include <QMenuBar>
#include <QToolBar>

namespace pagefit {

Menus::Menus(MainWindow& window, FileCommands& files, Preferences& preferences)
    : QObject(&window), m_window(window), m_document(window.document()), m_files(files),
      m_preferences(preferences)
{
    addFileMenu();
    addEditMenu();
    addFitMenu();
    m_viewMenu = window.menuBar()->addMenu("&View");
    addGoMenu();
    addHelpMenu();
}

QAction* Menus::enableWhile(QAction* action, const std::function<bool()>& condition)
{
    const auto follow = [action, condition] { action->setEnabled(condition()); };
    connect(&m_document, &Document::stateChanged, action, follow);
    follow();
    return action;
}

void Menus::addFileMenu()
{
    QMenu* menu = m_window.menuBar()->addMenu("&File");
    m_open = menu->addAction(themedIcon("open"), "&Open…", QKeySequence::Open, &m_files,
                             &FileCommands::chooseFiles);
    m_open->setIconText("Open");
    menu->addAction("Open a &folder…", &m_files, &FileCommands::chooseFolder);
    menu->addAction("Open a s&eries…", &m_files, &FileCommands::chooseSeries);
    QMenu* recent = menu->addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
    QMenu* simulated = menu->addMenu("Open an e&xample");
    for (const ExampleEntry& example : examples())
        simulated->addAction(example.title, this, [this, &example] { m_files.openExample(example); });
    m_openMenu = new QMenu(&m_window);
    m_openMenu->addActions({m_open, recent->menuAction(), simulated->menuAction()});

    m_editImport = enableWhile(
        menu->addAction("&Import settings…", QKeySequence("Ctrl+I"), &m_files, &FileCommands::editImport),
        [this] { return m_document.dataset() && m_document.dataset()->source; });
    menu->addSeparator();
    enableWhile(
        menu->addAction("A&pply this analysis to other files…", &m_files, &FileCommands::applyAnalysis),
        [this] { return m_document.dataset() != nullptr; });
    menu->addAction("App&ly a saved analysis to other files…", &m_files, &FileCommands::applySavedAnalysis);
    menu->addSeparator();
    const auto hasFiles = [this] { return !m_document.analysis().files.empty(); };
    enableWhile(menu->addAction("&Save analysis", QKeySequence::Save, this, [this] { m_files.save(); }),
                hasFiles);
    enableWhile(menu->addAction("Save analysis &as…", QKeySequence("Ctrl+Shift+S"), this,
                                [this] { m_files.saveAs(); }),
                hasFiles);
    m_exportMenu = menu->addMenu(themedIcon("export"), "&Export");
    enableWhile(m_exportMenu->menuAction(), [this] { return m_document.hasResponse(); });
    addExportEntries();
    new PlotExports(
        m_window, m_window.document(), m_window.modelling(), [this] { return m_window.plots(); }, m_files,
        *m_exportMenu);
    menu->addSeparator();
    menu->addAction("&Quit", QKeySequence("Ctrl+Q"), &m_window, &QWidget::close);
}

void Menus::listRecentFiles(QMenu& menu)
{
    menu.clear();
    for (const QStringList& paths : m_preferences.recentFiles())
        menu.addAction(plainMenuText(fileNamesText(paths)), this, [this, paths] { m_files.open(paths); })
            ->setToolTip(plainToolTip(paths.join('\n')));
    menu.setToolTipsVisible(true);
    const bool any = !menu.isEmpty();
    menu.addSeparator();
    menu.addAction("Clear this list", this, [this] { m_preferences.setRecentFiles({}); })->setEnabled(any);
}

void Menus::addExportEntries()
{
    const ResultFormat formats[] = {
        {"CSV", "csv"}, {"CSV with semicolons and decimal commas", "csv", CsvStyle::SemicolonAndComma},
        {"MAT", "mat"}, {"NPZ", "npz"},
        {"HDF5", "h5"}, {"UFF 58", "uff"},
    };
    for (const ResultFormat& format : formats) {
        QAction* action = m_exportMenu->addAction("Results as " + format.name + "…", this,
                                                  [this, format] { m_files.exportResults(format); });
        // A second export would cancel the first.
        const auto follow = [this, action] {
            action->setEnabled(m_document.hasResponse() && !m_files.isWriting());
        };
        connect(&m_files, &FileCommands::writingChanged, action, follow);
        connect(&m_document, &Document::stateChanged, action, follow);
    }
}

void Menus::addEditMenu()
{
    QMenu* menu = m_window.menuBar()->addMenu("&Edit");
    m_undo = m_document.undoStack().createUndoAction(this);
    m_undo->setIcon(themedIcon("undo"));
    m_undo->setShortcut(QKeySequence("Ctrl+Z"));
    m_redo = m_document.undoStack().createRedoAction(this);
    m_redo->setIcon(themedIcon("redo"));
    m_redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    menu->addActions({m_undo, m_redo});
    menu->addSeparator();

    const auto selectedRow = [this] { return m_document.view().row(); };
    QAction* toggle = menu->addAction(
        "E&xclude or include the selected experiment", QKeySequence("X"), this, [this, selectedRow] {
            m_document.setRowsExcluded({*selectedRow()},
                                       !m_document.analysis().options.excludedRows.contains(*selectedRow()));
        });
    toggle->setEnabled(false);
    connect(&m_document.view(), &ViewState::selectionChanged, toggle, [this, toggle, selectedRow] {
        toggle->setEnabled(selectedRow() && m_document.dataset()->canExcludeRows());
    });
    enableWhile(menu->addAction("Set the &band to the visible pages", this,
                                [this] {
                                    const Extent range = m_document.view().range();
                                    const PageAxis& axis = *m_document.view().axis();
                                    m_document.setBand(Band{axis.keys()[axis.nearestPosition(range.low)],
                                                            axis.keys()[axis.nearestPosition(range.high)]});
                                }),
                [this] { return m_document.dataset() && m_document.dataset()->axis->followsBatchAxis(); });
    QAction* ignore =
        menu->addAction("&Ignore a stretch of lines…", this, [this] { ignoreLines(m_document, &m_window); });
    enableWhile(ignore,
                [this] { return m_document.dataset() && m_document.dataset()->axis->followsBatchAxis(); });
    connect(&m_document.view(), &ViewState::plotMenuOpening, ignore, [ignore](Plot* plot, QMenu* ofPlot) {
        if (const QList<QCPAxisRect*> panels = plot->axisRects();
            !panels.isEmpty() && plot->isPageAxis(panels.front()->axis(QCPAxis::atBottom)))
            ofPlot->addAction(ignore);
    });
    enableWhile(menu->addAction("&Clear the band", this, [this] { m_document.setBand({}); }),
                [this] { return m_document.analysis().options.band.has_value(); });
}

void Menus::addFitMenu()
{
    QMenu* menu = m_window.menuBar()->addMenu("F&it");
    m_solve = enableWhile(menu->addAction("&Solve", &m_document, &Document::solve),
                          [this] { return m_document.canSolve(); });
    m_solve->setShortcuts({QKeySequence("F5"), QKeySequence("Ctrl+Return")});
    menu->addAction("&Cancel", QKeySequence("Esc"), &m_document.activity(), &Activity::cancelAll);
    menu->addSeparator();
    enableWhile(
        menu->addAction("&Loop and rotor…", this, [this] { editLoopSettings(m_document, &m_window); }),
        [this] { return m_document.dataset() && m_document.dataset()->hertzPerKey > 0; });
    enableWhile(menu->addAction("Check another program's &X…", this,
                                [this] { (new AuditDialog(m_document, m_files, &m_window))->show(); }),
                [this] { return m_document.canSolve(); });
}

void Menus::addGoMenu()
{
    QMenu* menu = m_window.menuBar()->addMenu("&Go");
    std::function<bool()> possible = [this] { return m_document.shown() != nullptr; };
    const auto add = [&](const char* text, const char* key, const std::function<void()>& go) {
        enableWhile(menu->addAction(text, QKeySequence(key), this, go), possible);
    };
    ViewState* view = &m_document.view();
    add("Next page", "Right", [view] { view->stepPage(1); });
    add("Previous page", "Left", [view] { view->stepPage(-1); });
    add("100 pages on", "Shift+Right", [view] { view->stepPage(100); });
    add("100 pages back", "Shift+Left", [view] { view->stepPage(-100); });
    add("Go to a page…", "Ctrl+G", [this] { askForPage(); });
    menu->addSeparator();
    possible = [this] { return m_document.solution() != nullptr; };
    add("Page with the worst residual", "W",
        [this, view] { view->inspect(m_document.solution()->reduced->worstPage.value_or(0), view->row()); });
    add("Next outlier", "N", [this] { stepOutlier(m_document, true); });
    add("Previous outlier", "Shift+N", [this] { stepOutlier(m_document, false); });
}

void Menus::askForPage()
{
    ViewState* view = &m_document.view();
    auto* dialog = new QInputDialog(&m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Go to a page");
    dialog->setLabelText(plainToolTip("Nearest to " + channelText(view->axis()->channel()) + ':'));
    dialog->setTextValue(QString::number(view->axis()->keyOf(view->page().value_or(0)), 'g', 10));
    connect(dialog, &QInputDialog::textValueSelected, view, [this, view](const QString& text) {
        bool number = false;
        const double key = text.toDouble(&number);
        if (number && std::isfinite(key))
            view->selectPage(view->axis()->pageAt(view->axis()->nearestPosition(key)));
        else
            Q_EMIT m_document.activity().announced('"' + text + "\" is not a number such as 120.5.");
    });
    dialog->open();
}

void Menus::addHelpMenu()
{
    QMenu* menu = m_window.menuBar()->addMenu("&Help");
    menu->addAction("&Manual", QKeySequence::HelpContents, this, [this] { showManual(&m_window); });
    menu->addAction("Mouse and &keys", this, [this] { showMouseAndKeys(&m_window); });
    menu->addAction("&Check this machine…", this, [this] { showSelfTest(m_files, &m_window); });
    menu->addAction("&About pagefit", this, [this] { showAbout(&m_window); });
}

QList<QAction*> Menus::addPlotTools()
{
    ViewState* view = &m_document.view();
    auto* tools = new QActionGroup(this);
    const auto addTool = [&](DragTool tool, const char* icon, const char* text, const char* key) {
        QAction* action = m_viewMenu->addAction(themedIcon(icon), text, QKeySequence(key), view,
                                                [view, tool] { view->setTool(tool); });
        action->setCheckable(true);
        action->setChecked(view->tool() == tool);
        connect(view, &ViewState::toolChanged, action, [=] { action->setChecked(view->tool() == tool); });
        tools->addAction(action);
    };
    addTool(DragTool::Zoom, "zoom", "Drag to zoom", "Z");
    addTool(DragTool::Pan, "pan", "Drag to pan", "P");
    addTool(DragTool::Band, "band", "Drag to set the band, or the stretch of time", "B");
    m_viewMenu->addSeparator();
    QAction* reset = m_viewMenu->addAction(themedIcon("reset"), "Reset zoom", QKeySequence("R"), view,
                                           &ViewState::zoomReset);
    QAction* logAxis =
        m_viewMenu->addAction("Logarithmic page axis", QKeySequence("L"), view, &ViewState::setLogAxis);
    logAxis->setIconText("log");
    logAxis->setCheckable(true);
    connect(view, &ViewState::rangeChanged, logAxis, [view, logAxis] {
        logAxis->setChecked(view->logAxis());
        logAxis->setEnabled(view->canUseLogAxis());
    });
    QList<QAction*> actions = tools->actions() << reset << logAxis;
    for (QAction* action : actions)
        action->setToolTip(action->text() + " (" + action->shortcut().toString() + ')');
    return actions;
}

void Menus::addViewsOf(Workspace& workspace)
{
    auto* corner = new QToolBar;
    corner->setObjectName("plotTools");
    corner->setIconSize({16, 16});
    corner->addActions(addPlotTools());
    QTabWidget* tabs = &workspace.tabs();
    tabs->setCornerWidget(corner);

    m_viewMenu->addSeparator();
    for (int tab = 0; tab < tabs->count(); ++tab)
        enableWhile(m_viewMenu->addAction(tabs->tabText(tab),
                                          QKeySequence("Ctrl+" + QString::number(tab + 1)), tabs,
                                          [tabs, tab] { tabs->setCurrentIndex(tab); }),
                    [tabs, tab] { return tabs->isTabVisible(tab); });
    m_viewMenu->addSeparator();
    m_viewMenu->addActions(workspace.panelActions());
    m_viewMenu->addAction("Reset the layout", &workspace, &Workspace::resetLayout);
    m_viewMenu->addSeparator();
    QAction* dark = m_viewMenu->addAction("Dark theme", QKeySequence("Ctrl+D"), this, [this](bool on) {
        applyTheme(on ? darkTheme() : lightTheme());
        m_preferences.setValue("theme", on ? "dark" : "light");
    });
    dark->setCheckable(true);
    dark->setChecked(currentTheme().dark);
}

} // namespace pagefit
