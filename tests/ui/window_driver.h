#pragma once

#include "ui/panels/statement_row.h"
#include "ui/plots/plot.h"
#include "ui/window/main_window.h"

namespace pagefit {

/// Works a main window as a user does, with clicks and keys. It throws where a step cannot be taken.
class WindowDriver {
public:
    explicit WindowDriver(Memory memory = Memory::Forget);

    [[nodiscard]] Document& document() { return window.document(); }
    [[nodiscard]] ViewState& view() { return document().view(); }
    [[nodiscard]] const Fit& fit() { return *document().solution()->fit; }

    /// The first visible widget of that name.
    template <class Widget = QWidget>
    [[nodiscard]] Widget& widget(const QString& name)
    {
        for (Widget* found : window.findChildren<Widget*>(name))
            if (found->isVisible())
                return *found;
        throw std::runtime_error("Nothing named '" + name.toStdString() + "' is in sight.");
    }
    [[nodiscard]] QString label(const QString& name) { return widget<QLabel>(name).text(); }
    /// The statement of the verdict that holds these words, or null. It unfolds the findings first.
    [[nodiscard]] StatementRow* statement(const QString& words);

    void click(const QString& name);
    /// A button beside a statement of the verdict.
    void click(const QString& button, const QString& words);
    void clickTab(const QString& text);
    void clickCheckbox(std::size_t experimentRow);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void trigger(const QString& menuText);
    void chooseInExportMenu(const QString& entry);
    void answerFileDialog(const std::filesystem::path& path);

    /// Opens pages as the window opens its examples.
    void open(Batch batch, AfterOpening then = AfterOpening::Solve);
    void waitUntil(const std::function<bool()>& condition);
    /// Waits for the work on the document, and then for layouts and plots.
    void settle();

    MainWindow window;

private:
    void activate();
};

/// Where a place in a plot's first panel is on the screen.
[[nodiscard]] QPoint pixelIn(const Plot& plot, double x, double y);
void dragIn(Plot& plot, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
void hoverIn(Plot& plot, QPoint at);

} // namespace pagefit
