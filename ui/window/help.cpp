#include "ui/window/help.h"

#include "compute/base/build_info.h"
#include "ui/style/text.h"

#include <QMessageBox>

namespace pagefit {
namespace {

void showHelpBox(QWidget* parent, const QString& title, const QString& markup)
{
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, markup, QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::RichText);
    box->open();
}

} // namespace

void showMouseAndKeys(QWidget* parent)
{
    const std::pair<const char*, const char*> lines[] = {
        {"Click", "Select a page, an experiment or both"},
        {"Drag", "Zoom to a box"},
        {"Ctrl+drag, middle drag", "Pan"},
        {"Shift+drag", "Set the band; in Time, the stretch to use; in Model, the band to fit"},
        {"Wheel", "Zoom along the pages"},
        {"Ctrl+wheel", "Zoom along the values"},
        {"Double click, R", "Reset the zoom"},
        {"Right click", "Scales, and export of that plot"},
        {"← →", "Previous and next page; with Shift, by 100"},
        {"Ctrl+G", "Go to a frequency or a page"},
        {"N, Shift+N", "Next and previous outlier"},
        {"X", "Exclude or include the selected experiment"},
        {"F5, Esc", "Solve, and cancel"},
    };
    QString table = "<table cellspacing='6'>";
    for (const auto& [gesture, effect] : lines)
        table += QString("<tr><td><nobr><b>%1</b>&nbsp;&nbsp;</nobr></td><td><nobr>%2</nobr></td></tr>")
                     .arg(gesture, effect);
    showHelpBox(parent, "Mouse and keys", table + "</table>");
}

void showAbout(QWidget* parent)
{
    showHelpBox(parent, "About pagefit",
                "<h3>pagefit " + toQString(version) +
                    "</h3><p>Checked least-squares fits of many small complex pages.</p>");
}

} // namespace pagefit
