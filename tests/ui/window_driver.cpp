#include "tests/ui/window_driver.h"

#include "ui/style/text.h"

#include <QTest>

namespace pagefit {
namespace {

void sendMouseMove(QWidget& widget, QPoint to, Qt::MouseButtons held, Qt::KeyboardModifiers modifiers)
{
    QMouseEvent move(QEvent::MouseMove, to, widget.mapToGlobal(to), Qt::NoButton, held, modifiers);
    QApplication::sendEvent(&widget, &move);
}

} // namespace

WindowDriver::WindowDriver(Memory memory) : window(memory)
{
    window.resize(1366, 730);
    window.show();
    activate();
}

void WindowDriver::activate()
{
    window.activateWindow();
    // On Windows, isActiveWindow() is true before the shortcuts know of it.
    waitUntil([this] { return QApplication::activeWindow() == &window || !window.isVisible(); });
}

StatementRow* WindowDriver::statement(const QString& words)
{
    if (auto* unfold = window.findChild<QPushButton*>("unfold");
        unfold->isVisible() && unfold->text().endsWith("more"))
        click("unfold");
    for (StatementRow* row : window.findChildren<StatementRow*>())
        if (row->isVisible() && row->accessibleName().contains(words))
            return row;
    return nullptr;
}

void WindowDriver::click(const QString& name)
{
    auto& button = widget<QAbstractButton>(name);
    QTest::mouseClick(&button, Qt::LeftButton, {}, {16, button.height() / 2});
}

void WindowDriver::click(const QString& button, const QString& words)
{
    if (statement(words) != nullptr)
        for (const StatementRow* row : window.findChildren<StatementRow*>())
            if (auto* found = row->findChild<QPushButton*>(button);
                found != nullptr && found->isVisible() && row->accessibleName().contains(words))
                return QTest::mouseClick(found, Qt::LeftButton);
    throw std::runtime_error(("The verdict offers no " + button + " for '" + words + "'.").toStdString());
}

void WindowDriver::clickTab(const QString& text)
{
    QTabBar* bar = widget<QTabWidget>("views").tabBar();
    for (int tab = 0; tab < bar->count(); ++tab)
        if (bar->tabText(tab) == text)
            QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
    settle();
}

void WindowDriver::clickCheckbox(std::size_t experimentRow)
{
    auto& table = widget<QTableView>("experiments");
    const QModelIndex index = table.model()->index(static_cast<int>(experimentRow), 0);
    table.scrollTo(index);
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, {10, table.visualRect(index).center().y()});
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    QTest::keyClick(&window, key, modifiers);
}

void WindowDriver::trigger(const QString& menuText)
{
    for (QAction* action : window.findChildren<QAction*>()) {
        if (action->text().remove('&') == menuText && action->isEnabled()) {
            action->trigger();
            return;
        }
    }
    throw std::runtime_error("No menu offers '" + menuText.toStdString() + "'.");
}

void WindowDriver::chooseInExportMenu(const QString& entry)
{
    for (QMenu* menu : window.findChildren<QMenu*>()) {
        if (menu->title() != "&Export")
            continue;
        Q_EMIT menu->aboutToShow();
        for (QAction* action : menu->actions())
            if (action->text().remove('&').startsWith(entry))
                return action->trigger();
    }
    throw std::runtime_error("The Export menu has no such entry.");
}

void WindowDriver::answerFileDialog(const std::filesystem::path& path)
{
    auto& name = widget<QLineEdit>("fileNameEdit");
    name.setText(fromPath(path));
    QTest::keyClick(&name, Qt::Key_Return);
    activate();
}

void WindowDriver::open(Batch batch, AfterOpening then)
{
    document().openExample(
        {.title = "Test pages",
         .make = [pages = std::make_shared<Batch>(std::move(batch))](
                     const Progress&) { return OpenDataset{.input = {.batch = std::move(*pages)}}; }},
        then);
    settle();
}

void WindowDriver::waitUntil(const std::function<bool()>& condition)
{
    if (!QTest::qWaitFor(condition, 120'000))
        throw std::runtime_error("The window did not get there in two minutes.");
}

void WindowDriver::settle()
{
    waitUntil([this] { return !document().isBusy(); });
    QTest::qWait(20);
    QApplication::processEvents();
}

QPoint pixelIn(const Plot& plot, double x, double y)
{
    return QPointF(plot.xAxis->coordToPixel(x), plot.yAxis->coordToPixel(y)).toPoint();
}

void dragIn(Plot& plot, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers)
{
    QTest::mousePress(&plot, Qt::LeftButton, modifiers, from);
    sendMouseMove(plot, to, Qt::LeftButton, modifiers);
    QTest::mouseRelease(&plot, Qt::LeftButton, modifiers, to);
}

void hoverIn(Plot& plot, QPoint at)
{
    sendMouseMove(plot, at, Qt::NoButton, {});
}

} // namespace pagefit
