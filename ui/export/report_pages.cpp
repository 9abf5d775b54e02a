#include "ui/export/report_pages.h"

#include "ui/style/theme.h"

#include <QTextLayout>

#include <numeric>

namespace pagefit {
namespace {

constexpr double reportMargin = 2 * paperPixelsPerCm;
constexpr double reportWidth = ReportPages::textWidthCm * paperPixelsPerCm;
constexpr double reportBottom = 27.5 * paperPixelsPerCm;
constexpr int reportTypePixels = 11;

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

void ReportPages::smallPrint(const QString& text)
{
    flow(text, reportFont(9), lightTheme().mutedText, 0);
    m_y += 0.3 * reportTypePixels;
}

void ReportPages::banner(const QColor& colour, const QString& headline, const QString& detail)
{
    m_y += 0.6 * reportTypePixels;
    needRoom(3 * reportTypePixels);
    const QRectF box(reportMargin, m_y, reportWidth, 3 * reportTypePixels);
    m_painter.fillRect(box, withAlpha(colour, 0.1));
    m_painter.fillRect(QRectF(box.topLeft(), QSizeF(4, box.height())), colour);
    m_painter.setFont(reportFont(17, QFont::Bold));
    m_painter.setPen(colour);
    QRectF used;
    m_painter.drawText(box.adjusted(14, 0, 0, 0), Qt::AlignVCenter, headline, &used);
    m_painter.setFont(reportFont());
    m_painter.setPen(lightTheme().text);
    m_painter.drawText(box.adjusted(28 + used.width(), 0, -6, 0), Qt::AlignVCenter | Qt::TextWordWrap,
                       detail);
    m_y = box.bottom() + 0.6 * reportTypePixels;
}

void ReportPages::table(const QList<QStringList>& rows)
{
    constexpr double rowHeight = rowCm * paperPixelsPerCm;
    constexpr double gap = reportTypePixels;
    const QFontMetricsF plain(reportFont(), &m_pdf);
    const QFontMetricsF bold(reportFont(reportTypePixels, QFont::Bold), &m_pdf);
    std::vector<double> widths(rows.front().size());
    for (const QStringList& cells : rows)
        for (qsizetype column = 0; column < cells.size(); ++column)
            widths[column] =
                std::max(widths[column],
                         gap + (&cells == &rows.front() ? bold : plain).horizontalAdvance(cells[column]));
    // The widest give way, and wrap. Room to spare is shared.
    while (std::reduce(widths.begin(), widths.end()) > reportWidth)
        *std::ranges::max_element(widths) -= 1;
    const double spare =
        (reportWidth - std::reduce(widths.begin(), widths.end())) / static_cast<double>(widths.size());
    const auto heightOf = [&](const QStringList& cells) {
        double height = rowHeight;
        for (qsizetype column = 0; column < cells.size(); ++column)
            height = std::max(height, 2 + plain
                                              .boundingRect({0, 0, widths[column] + spare - gap / 2, 0},
                                                            Qt::TextWordWrap, cells[column])
                                              .height());
        return height;
    };
    const auto addRow = [&](const QStringList& cells, bool heading) {
        // A row with no first cell belongs to the one above.
        if (!heading && !cells.front().isEmpty())
            m_painter.fillRect(QRectF(reportMargin, m_y, reportWidth, 0.5), lightTheme().greyed);
        QRectF cell(reportMargin, m_y, 0, heightOf(cells));
        for (qsizetype column = 0; column < cells.size(); ++column) {
            const QString& text = cells[column];
            const bool result = column + 1 == cells.size() && (text == "pass" || text == "FAIL");
            m_painter.setFont(reportFont(reportTypePixels, heading || result ? QFont::Bold : QFont::Normal));
            m_painter.setPen(!result          ? lightTheme().text
                             : text == "pass" ? lightTheme().good
                                              : lightTheme().bad);
            cell.setWidth(widths[column] + spare - gap / 2);
            m_painter.drawText(cell, Qt::AlignVCenter | Qt::TextWordWrap, text);
            cell.moveLeft(cell.right() + gap / 2);
        }
        m_y += cell.height();
    };
    m_y += 0.3 * reportTypePixels;
    for (qsizetype row = 1; row < rows.size(); ++row) {
        const int page = m_page;
        needRoom(heightOf(rows[row]) + (row == 1 ? rowHeight : 0));
        if (row == 1 || m_page != page)
            addRow(rows.front(), true);
        addRow(rows[row], false);
    }
    m_painter.fillRect(QRectF(reportMargin, m_y, reportWidth, 0.5), lightTheme().greyed);
    m_y += 0.5 * reportTypePixels;
}

void ReportPages::entry(const QString& label, const QString& text)
{
    constexpr double labelWidth = 2.6 * paperPixelsPerCm;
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
    needRoom(height - 1);
    m_painter.save();
    m_painter.translate(reportMargin, m_y);
    paintPicture(m_painter, plot, style);
    m_painter.restore();
    m_y += height + reportTypePixels / 2.0;
}

void ReportPages::figure(Plot& plot, double heightCm)
{
    constexpr double leastShare = 0.7;
    constexpr double greatestShare = 1.6;
    needRoom(leastShare * heightCm * paperPixelsPerCm);
    const double fitting = std::max(std::floor(roomCm() / heightCm + 1 - leastShare), 1.0);
    this->plot(plot, {plot.paperTitle(), textWidthCm, std::min(roomCm() / fitting, greatestShare * heightCm),
                      figurePoints});
}

double ReportPages::roomCm() const
{
    return (reportBottom - m_y) / paperPixelsPerCm;
}

} // namespace pagefit
