#include "ui/panels/start_page.h"

#include "ui/commands/file_commands.h"
#include "ui/document/examples.h"
#include "ui/document/preferences.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QDir>
#include <QFileInfo>

namespace pagefit {
namespace {

QPushButton* startCard(const QString& title, const QString& detail)
{
    QPushButton* card = namedButton({}, title, "card");
    card->setAccessibleName(title);
    card->setToolTip(plainToolTip(detail));
    card->setCursor(Qt::PointingHandCursor);
    card->setMinimumHeight(2 * card->fontMetrics().height() + 26);
    card->setLayout(columnOf({new ElidedLabel(title, "heading", Qt::ElideMiddle),
                              new ElidedLabel(detail, "muted", Qt::ElideMiddle)},
                             2, QMargins(14, 10, 14, 10)));
    return card;
}

QLayout* startHeading()
{
    QLabel* name = plainLabel("pagefit", "heading");
    enlargeType(*name, 2.4);
    QLabel* purpose =
        plainLabel("Fits A X ≈ B on every page of a measurement, and checks each answer.", "muted");
    enlargeType(*purpose, 1.15);
    return rowOf({new IconView(64, themedIcon("pagefit")), columnOf({name, purpose}, 0)}, 16);
}

QLayout* openingRow(FileCommands& files)
{
    QPushButton* open = namedButton("Open a file…", "openFile", "primary");
    open->setMinimumHeight(36);
    QObject::connect(open, &QPushButton::clicked, &files, &FileCommands::chooseFiles);
    QLabel* formats = plainLabel(
        "or drop one here: MAT, NPZ, HDF5, CSV, XLSX, LVM, TDMS, UFF, WAV, a folder or a saved analysis",
        "muted");
    return rowOf({open, {formats, 1}}, 14);
}

QLayout* exampleColumn(FileCommands& files)
{
    QBoxLayout* column = columnOf({plainLabel("Examples", "muted")}, 8);
    for (const ExampleEntry& example : examples()) {
        QPushButton* card = startCard(example.title, example.description);
        QObject::connect(card, &QPushButton::clicked, &files,
                         [&files, &example] { files.openExample(example); });
        column->addWidget(card);
    }
    column->addStretch();
    return column;
}

QLayout* recentColumn(FileCommands& files, const QList<QStringList>& recent)
{
    QBoxLayout* column = columnOf({plainLabel("Recent files", "muted")}, 8);
    for (const QStringList& paths : recent.mid(0, 4)) {
        QPushButton* card =
            startCard(fileNamesText(paths), QDir::toNativeSeparators(QFileInfo(paths.front()).path()));
        QObject::connect(card, &QPushButton::clicked, &files, [&files, paths] { files.open(paths); });
        column->addWidget(card);
    }
    column->addStretch();
    return column;
}

} // namespace

StartPage::StartPage(FileCommands& files, const Preferences& preferences)
{
    QBoxLayout* columns = rowOf({{exampleColumn(files), 1}}, 24);
    if (const QList<QStringList> recent = preferences.recentFiles(); !recent.isEmpty())
        columns->insertLayout(0, recentColumn(files, recent), 1);

    QWidget* content = frameOf(columnOf({startHeading(), openingRow(files), columns}, 30));
    content->setMaximumWidth(110 * fontMetrics().horizontalAdvance('0'));

    auto* layout = new QGridLayout(this);
    layout->addWidget(content, 1, 1);
    layout->setRowStretch(0, 2);
    layout->setRowStretch(2, 3);
    layout->setColumnStretch(0, 1);
    layout->setColumnStretch(1, 4);
    layout->setColumnStretch(2, 1);
}

} // namespace pagefit
