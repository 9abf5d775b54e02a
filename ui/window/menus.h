#pragma once

#include "ui/document/document.h"

class QAction;
class QMenu;

namespace pagefit {

class FileCommands;
class MainWindow;
class Preferences;
class Workspace;

/// The menu bar and the keys. The toolbar borrows its actions. The window owns it.
class Menus : public QObject {
public:
    Menus(MainWindow& window, FileCommands& files, Preferences& preferences);

    /// Fills the View menu, and puts the tools for plots beside the tabs.
    void addViewsOf(Workspace& workspace);

    [[nodiscard]] QAction& open() const { return *m_open; }
    [[nodiscard]] QMenu& openMenu() const { return *m_openMenu; }
    [[nodiscard]] QMenu& exportMenu() const { return *m_exportMenu; }
    [[nodiscard]] QAction& editImport() const { return *m_editImport; }
    [[nodiscard]] QAction& solve() const { return *m_solve; }
    [[nodiscard]] QAction& undo() const { return *m_undo; }
    [[nodiscard]] QAction& redo() const { return *m_redo; }

private:
    void addFileMenu();
    void addExportEntries();
    void addEditMenu();
    void addFitMenu();
    void addGoMenu();
    void askForPage();
    void addHelpMenu();
    [[nodiscard]] QList<QAction*> addPlotTools();
    void listRecentFiles(QMenu& menu);
    /// Keeps an action enabled while a condition on the document holds.
    QAction* enableWhile(QAction* action, const std::function<bool()>& condition);

    MainWindow& m_window;
    Document& m_document;
    FileCommands& m_files;
    Preferences& m_preferences;
    QMenu* m_openMenu = nullptr;
    QMenu* m_exportMenu = nullptr;
    QMenu* m_viewMenu = nullptr;
    QAction* m_open = nullptr;
    QAction* m_editImport = nullptr;
    QAction* m_solve = nullptr;
    QAction* m_undo = nullptr;
    QAction* m_redo = nullptr;
};

} // namespace pagefit
