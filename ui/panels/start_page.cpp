#include "ui/panels/start_page.h"

#include "ui/commands/file_commands.h"
#include "ui/document/examples.h"
#include "ui/document/preferences.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QDir>
#include <QFileInfo>
#include <QVBoxLayout>

namespace pagefit {
namespace {

QPushButton* startCard(const QString& title, const QString& detail)
{
    auto* card = new QPushButton;
    card->setProperty("role", "card");
    card->setObjectName(title);
    card->setAccessibleName(title);
    card->setToolTip(plainToolTip(detail));
    card->setCursor(Qt::PointingHandCursor);
    card->setMinimumHeight(2 * card->fontMetrics().height() + 26);
    auto* layout = new QVBoxLayout(card);
    layout->setContentsMargins(14, 10, 14, 10);
    layout->setSpacing(2);
    layout->addWidget(new ElidedLabel(title, "heading", Qt::ElideMiddle));
    layout->addWidget(new ElidedLabel(detail, "muted", Qt::ElideMiddle));
    return card;
}

QLayout* startHeading()
{
    QLabel* name = plainLabel("pagefit", "heading");
    enlargeType(*name, 2.4);
    QLabel* purpose =
        plainLabel("Fits A X ≈ B on every page of a measurement, and checks each answer.", "muted");
    enlargeType(*purpose, 1.15);
    auto* layout = new QGridLayout;
    layout->setHorizontalSpacing(16);
    layout->setVerticalSpacing(0);
    layout->addWidget(new IconView(64, themedIcon("pagefit")), 0, 0, 2, 1);
    layout->addWidget(name, 0, 1);
    layout->addWidget(purpose, 1, 1);
    return layout;
}

QLayout* openingRow(FileCommands& files)
{
    auto* open = new QPushButton("Open a file…");
    open->setObjectName("openFile");
    open->setProperty("role", "primary");
    open->setMinimumHeight(36);
    QObject::connect(open, &QPushButton::clicked, &files, &FileCommands::chooseFiles);
    auto* layout = new QHBoxLayout;
    layout->setSpacing(14);
    layout->addWidget(open);
    layout->addWidget(
        plainLabel("or drop one here: MAT, NPZ, NPY, HDF5, CSV, WAV, UFF, TDMS or a saved analysis", "muted"),
        1);
    return layout;
}

QLayout* exampleColumn(FileCommands& files)
{
    auto* column = new QVBoxLayout;
    column->setSpacing(8);
    column->addWidget(plainLabel("Examples", "muted"));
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
    auto* column = new QVBoxLayout;
    column->setSpacing(8);
    column->addWidget(plainLabel("Recent files", "muted"));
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
    auto* columns = new QHBoxLayout;
    columns->setSpacing(24);
    if (const QList<QStringList> recent = preferences.recentFiles(); !recent.isEmpty())
        columns->addLayout(recentColumn(files, recent), 1);
    columns->addLayout(exampleColumn(files), 1);

    auto* content = new QWidget;
    content->setMaximumWidth(110 * fontMetrics().horizontalAdvance('0'));
    auto* stack = new QVBoxLayout(content);
    stack->setSpacing(30);
    stack->addLayout(startHeading());
    stack->addLayout(openingRow(files));
    stack->addLayout(columns);

    auto* layout = new QGridLayout(this);
    layout->addWidget(content, 1, 1);
    layout->setRowStretch(0, 2);
    layout->setRowStretch(2, 3);
    layout->setColumnStretch(0, 1);
    layout->setColumnStretch(1, 4);
    layout->setColumnStretch(2, 1);
}

} // namespace pagefit
