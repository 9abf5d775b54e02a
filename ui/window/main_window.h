#pragma once

#include "ui/document/document.h"
#include "ui/document/preferences.h"

#include <QMainWindow>

namespace pagefit {

class Baseline;
class FileCommands;
class Modelling;
class Plot;
class Workspace;

/// Puts the panels, tabs and menus together around one document.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Memory memory = Memory::Remember);
    ~MainWindow() override;

    [[nodiscard]] Document& document() { return m_document; }
    [[nodiscard]] FileCommands& files() { return *m_files; }
    [[nodiscard]] const Baseline& baseline() const { return *m_baseline; }
    [[nodiscard]] Modelling& modelling() { return *m_modelling; }
    /// Every plot, in sight or not.
    [[nodiscard]] QList<Plot*> plots() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void showTitle();
    void restorePreferences();
    void savePreferences();

    Preferences m_preferences;
    Document m_document;
    std::unique_ptr<Baseline> m_baseline;
    std::unique_ptr<Modelling> m_modelling;
    std::unique_ptr<FileCommands> m_files;
    Workspace* m_workspace = nullptr;
    bool m_mayDiscard = false;
};

} // namespace pagefit
