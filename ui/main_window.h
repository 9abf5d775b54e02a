#pragma once

#include "ui/document/document.h"

#include <QMainWindow>

namespace pagefit {

class Plot;

/// Whether the window reads and writes the user's layout, theme and recent files.
enum class Memory { Remember, Forget };

/// Puts the panels, tabs and menus together around one document.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Memory memory = Memory::Remember);
    ~MainWindow() override;

    [[nodiscard]] Document& document() { return m_document; }
    /// Every plot, in sight or not.
    [[nodiscard]] QList<Plot*> plots() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    struct Parts;

    Document m_document;
    std::unique_ptr<Parts> m_parts;
};

} // namespace pagefit
