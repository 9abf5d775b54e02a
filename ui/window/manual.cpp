#include "ui/window/help.h"

#include "ui/style/widgets.h"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QDialog>
#include <QDir>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace pagefit {
namespace {

/// Without its pictures, which are of the window that the reader has at hand.
QString manualPage(const QString& path)
{
    QFile file(path);
    file.open(QIODevice::ReadOnly | QIODevice::Text);
    return QString::fromUtf8(file.readAll()).remove(QRegularExpression(R"(!\[[^\]]*\]\([^)]*\))"));
}

class ManualWindow : public QDialog {
public:
    explicit ManualWindow(QWidget* parent)
        : QDialog(parent), m_contents(new QListWidget), m_text(new QTextBrowser)
    {
        setObjectName("manual");
        setWindowTitle("pagefit manual");
        m_paths = {":/manual/README.md"};
        for (const QFileInfo& page : QDir(":/manual/docs").entryInfoList(QDir::Files, QDir::Name))
            m_paths.append(page.filePath());
        for (const QString& path : m_paths)
            m_contents->addItem(manualPage(path).section('\n', 0, 0).remove('#').trimmed());
        m_contents->setFixedWidth(30 * fontMetrics().horizontalAdvance('0'));
        m_contents->setWordWrap(true);
        m_contents->setSpacing(3);
        m_text->setObjectName("manualText");
        m_text->setOpenLinks(false);
        m_text->document()->setDocumentMargin(16);
        setLayout(rowOf({m_contents, {m_text, 1}}, 0, QMargins()));
        resize(parent->size() * 0.85);

        connect(m_contents, &QListWidget::currentRowChanged, this, &ManualWindow::showPage);
        connect(m_text, &QTextBrowser::anchorClicked, this, &ManualWindow::follow);
        m_contents->setCurrentRow(static_cast<int>(m_paths.indexOf(":/manual/docs/window.md")));
    }

private:
    void showPage(int row)
    {
        m_text->setMarkdown(manualPage(m_paths.value(row)));
        for (QTextFrame* frame : m_text->document()->rootFrame()->childFrames()) {
            if (auto* table = qobject_cast<QTextTable*>(frame)) {
                QTextTableFormat format = table->format();
                format.setBorderCollapse(true);
                format.setBorder(1);
                format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
                format.setBorderBrush(palette().mid());
                format.setCellPadding(4);
                format.setBottomMargin(10);
                table->setFormat(format);
            }
        }
    }

    void follow(const QUrl& link)
    {
        const QString here = m_paths.value(m_contents->currentRow());
        const qsizetype row = m_paths.indexOf(
            link.path().isEmpty() ? here : QDir::cleanPath(QFileInfo(here).path() + '/' + link.path()));
        if (!link.isRelative())
            QDesktopServices::openUrl(link);
        if (!link.isRelative() || row < 0)
            return;
        m_contents->setCurrentRow(static_cast<int>(row));
        for (QTextBlock block = m_text->document()->begin(); block.isValid(); block = block.next())
            if (block.blockFormat().headingLevel() > 0 &&
                block.text().toLower().remove(QRegularExpression(R"([^\w\- ])")).replace(' ', '-') ==
                    link.fragment())
                m_text->verticalScrollBar()->setValue(
                    qRound(m_text->document()->documentLayout()->blockBoundingRect(block).top()));
    }

    QStringList m_paths;
    QListWidget* m_contents;
    QTextBrowser* m_text;
};

} // namespace

void showManual(QWidget* parent)
{
    auto* manual = parent->findChild<QDialog*>("manual");
    if (manual == nullptr)
        manual = new ManualWindow(parent);
    manual->show();
    manual->raise();
}

} // namespace pagefit
