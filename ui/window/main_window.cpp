#include "ui/window/main_window.h"

#include "compute/solve/gpu.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/compare/compare_tab.h"
#include "ui/document/modelling.h"
#include "ui/panels/banner.h"
#include "ui/panels/start_page.h"
#include "ui/panels/status_bar.h"
#include "ui/plots/plot.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"
#include "ui/window/menus.h"
#include "ui/window/toolbar.h"
#include "ui/window/workspace.h"

namespace pagefit {
namespace {

QStringList droppedFiles(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls())
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    return paths;
}

bool prefersDark(const Preferences& preferences, Memory memory)
{
    const bool darkDesktop =
        memory == Memory::Remember && QApplication::palette().window().color().lightness() < 128;
    return preferences.value("theme", darkDesktop ? "dark" : "light") == "dark";
}

} // namespace

MainWindow::MainWindow(Memory memory)
    : m_preferences(memory), m_baseline(std::make_unique<Baseline>(m_document)),
      m_modelling(std::make_unique<Modelling>(m_document)),
      m_files(std::make_unique<FileCommands>(*this, m_document, m_preferences))
{
    startGpuEarly();
    applyTheme(prefersDark(m_preferences, memory) ? darkTheme() : lightTheme());
    setWindowIcon(QIcon(":/icons/pagefit.svg"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);

    auto* menus = new Menus(*this, *m_files, m_preferences);
    m_workspace = new Workspace(m_document, *m_baseline, *m_modelling, menus->editImport());
    m_workspace->addView(new CompareTab(m_document, *m_files), "Solvers",
                         [](const OpenDataset& open) { return !open.isFinished(); });
    menus->addViewsOf(*m_workspace);
    addToolBar(new Toolbar(m_document, *menus));
    setStatusBar(new StatusBar(m_document, *m_baseline, m_workspace->showDifference()));

    auto* pages = new QStackedWidget;
    pages->addWidget(new StartPage(*m_files, m_preferences));
    pages->addWidget(m_workspace);
    setCentralWidget(frameOf(columnOf({new Banner(m_document), {pages, 1}}, 0, QMargins())));

    connect(&m_document, &Document::datasetChanged, pages,
            [this, pages] { pages->setCurrentWidget(m_workspace); });
    connect(&m_document, &Document::stateChanged, this, &MainWindow::showTitle);
    showTitle();
    restorePreferences();
}

MainWindow::~MainWindow()
{
    // The widgets refer to the members, which would otherwise go first.
    m_document.activity().cancelAll();
    m_document.activity().blockSignals(true);
    hide();
    while (auto* child = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly))
        delete child;
}

QList<Plot*> MainWindow::plots() const
{
    // In the order of the tabs, and then the inspector's.
    QList<Plot*> found;
    for (int tab = 0; tab < m_workspace->tabs().count(); ++tab)
        found += m_workspace->tabs().widget(tab)->findChildren<Plot*>();
    for (Plot* plot : m_workspace->findChildren<Plot*>())
        if (!found.contains(plot))
            found.append(plot);
    return found;
}

void MainWindow::showTitle()
{
    const auto& dataset = m_document.dataset();
    QString name = dataset ? dataset->title : QString();
    if (!m_document.analysisFile().empty())
        name = fromPath(m_document.analysisFile().filename());
    setWindowTitle(dataset ? name.replace("[*]", "[*][*]") + "[*] – pagefit" : "pagefit");
    setWindowModified(m_document.hasUnsavedChanges());
}

void MainWindow::restorePreferences()
{
    // Qt takes any size from a damaged file.
    if (!restoreGeometry(m_preferences.value("layout/window").toByteArray()) ||
        size().boundedTo(screen()->virtualSize()) != size())
        resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(10, 40)));
    m_workspace->restoreLayout(m_preferences);
    dialogFolder() = m_preferences.value("folder").toString();
    m_document.view().setLogAxis(m_preferences.value("logAxis").toBool());
}

void MainWindow::savePreferences()
{
    m_preferences.setValue("layout/window", saveGeometry());
    m_workspace->saveLayout(m_preferences);
    m_preferences.setValue("folder", dialogFolder());
    m_preferences.setValue("logAxis", m_document.view().logAxis());
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_files->isWriting()) {
        event->ignore();
        Q_EMIT m_document.activity().announced("The window closes once the file is written.");
        connect(m_files.get(), &FileCommands::writingChanged, this, &QWidget::close,
                static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
    } else if (m_document.hasUnsavedChanges() && !m_mayDiscard) {
        event->ignore();
        m_files->afterSaving(
            [this] {
                m_mayDiscard = true;
                QTimer::singleShot(0, this, &QWidget::close);
            },
            true);
    } else {
        m_document.activity().cancelAll();
        savePreferences();
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (droppedFiles(*event->mimeData()).isEmpty())
        return;
    // Agreeing to a move would let a file manager delete the measurement.
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_files->open(droppedFiles(*event->mimeData()));
}

} // namespace pagefit
