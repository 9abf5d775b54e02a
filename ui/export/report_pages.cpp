#include "ui/export/report_pages.h"

#include "ui/style/theme.h"

#include <QTextLayout>

namespace pagefit {
namespace {

constexpr double reportMargin = 2 * paperPixelsPerCm;
constexpr double reportWidth = ReportPages::textWidthCm * paperPixelsPerCm;
constexpr double reportBottom = 27.5 * paperPixelsPerCm;
constexpr int reportTypePixels = 12;

QFont reportFont(int pixels = reportTypePixels, QFont::Weight weight = QFont::Normal)
{
    QFont font;
    font.setPixelSize(pixels);
    font.setWeight(weight);
    // Hinting would space the letters for a screen.
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

} // namespace

ReportPages::ReportPages(QIODevice& target, const QString& title, QString footer)
    : m_pdf(&target), m_footer(std::move(footer))
{
    m_pdf.setPageSize(QPageSize(QPageSize::A4));
    preparePdf(m_pdf, title);
    if (!m_painter.begin(&m_pdf))
        throw std::runtime_error("Qt could not start a PDF document.");
    startPage();
}

void ReportPages::startPage()
{
    if (++m_page > 1)
        m_pdf.newPage();
    m_y = reportMargin;
    const QRectF line(reportMargin, reportBottom + reportMargin / 4, reportWidth, 2 * reportTypePixels);
    m_painter.setFont(reportFont(10));
    m_painter.setPen(lightTheme().mutedText);
    m_painter.drawText(
        line, Qt::AlignLeft,
        m_painter.fontMetrics().elidedText(m_footer, Qt::ElideMiddle, qRound(reportWidth - reportMargin)));
    m_painter.drawText(line, Qt::AlignRight, QString::number(m_page));
}

void ReportPages::needRoom(double height)
{
    if (m_y + height > reportBottom && m_y > reportMargin)
        startPage();
}

void ReportPages::flow(const QString& text, const QFont& font, const QColor& colour, double indent)
{
    QTextLayout layout(text, font, &m_pdf);
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(wrapping);
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine())
        line.setLineWidth(reportWidth - indent);
    layout.endLayout();
    for (int index = 0; index < layout.lineCount(); ++index) {
        const QTextLine line = layout.lineAt(index);
        needRoom(line.height());
        m_painter.setPen(colour);
        line.draw(&m_painter, {reportMargin + indent, m_y});
        m_y += 1.15 * line.height();
    }
}

void ReportPages::title(const QString& text)
{
    flow(text, reportFont(22, QFont::Bold), lightTheme().text, 0);
}

void ReportPages::heading(const QString& text, double roomCm)
{
    m_y += reportTypePixels;
    needRoom(3 * reportTypePixels + roomCm * paperPixelsPerCm);
    flow(text, reportFont(15, QFont::Bold), lightTheme().text, 0);
    m_painter.fillRect(QRectF(reportMargin, m_y, reportWidth, 1), lightTheme().border);
    m_y += 0.7 * reportTypePixels;
}

void ReportPages::statement(const QColor& dot, const QString& headline, const QString& detail)
{
    constexpr double indent = 1.4 * reportTypePixels;
    needRoom(3 * reportTypePixels);
    QPainterPath circle;
    circle.addEllipse(QPointF(reportMargin + 4, m_y + 0.6 * reportTypePixels), 4, 4);
    m_painter.fillPath(circle, dot);
    flow(headline, reportFont(reportTypePixels, QFont::Bold), lightTheme().text, indent);
    if (!detail.isEmpty())
        flow(detail, reportFont(), lightTheme().text, indent);
    m_y += 0.4 * reportTypePixels;
}

void ReportPages::paragraph(const QString& text)
{
    m_y += 0.3 * reportTypePixels;
    flow(QString(text).replace('\n', QChar::LineSeparator), reportFont(), lightTheme().text, 0);
    m_y += 0.7 * reportTypePixels;
}

void ReportPages::table(const QList<QStringList>& rows, const QList<double>& startsCm)
{
    constexpr double rowHeight = 1.7 * reportTypePixels;
    const auto addRow = [&](const QStringList& cells, QFont::Weight weight) {
        m_painter.setFont(reportFont(reportTypePixels, weight));
        m_painter.setPen(lightTheme().text);
        for (qsizetype column = 0; column < cells.size(); ++column)
            m_painter.drawText(
                QRectF(reportMargin + startsCm[column] * paperPixelsPerCm, m_y, reportWidth, rowHeight),
                Qt::AlignVCenter, cells[column]);
        m_y += rowHeight;
        m_painter.fillRect(QRectF(reportMargin, m_y, reportWidth, 0.5), lightTheme().border);
    };
    m_y += 0.5 * reportTypePixels;
    for (qsizetype row = 1; row < rows.size(); ++row) {
        const int page = m_page;
        needRoom((row == 1 ? 2 : 1) * rowHeight);
        if (row == 1 || m_page != page)
            addRow(rows.front(), QFont::Bold);
        addRow(rows[row], QFont::Normal);
    }
    m_y += 0.3 * reportTypePixels;
}

void ReportPages::entry(const QString& label, const QString& text)
{
    constexpr double labelWidth = 4.2 * paperPixelsPerCm;
    needRoom(2 * reportTypePixels);
    m_painter.setFont(reportFont());
    m_painter.setPen(lightTheme().mutedText);
    m_painter.drawText(QRectF(reportMargin, m_y, labelWidth, 2 * reportTypePixels), label);
    flow(text, reportFont(), lightTheme().text, labelWidth);
    m_y += 0.15 * reportTypePixels;
}

void ReportPages::plot(Plot& plot, const PictureStyle& style)
{
    const double height = style.heightCm * paperPixelsPerCm;
    needRoom(height);
    m_painter.save();
    m_painter.translate(reportMargin, m_y);
    paintPicture(m_painter, plot, style);
    m_painter.restore();
    m_y += height + reportTypePixels / 2.0;
}

} // namespace pagefit
