#pragma once

#include "ui/export/picture.h"

#include <QPdfWriter>
#include <qcustomplot.h>

namespace pagefit {

/// Lets plain text and plots flow down the A4 pages of a PDF.
class ReportPages {
public:
    /// `footer` stands on every page, beside its number.
    ReportPages(QIODevice& target, const QString& title, QString footer);

    void title(const QString& text);
    /// Starts a new page unless `roomCm` is left below it.
    void heading(const QString& text, double roomCm = 2);
    /// A bold headline behind a coloured dot, and its detail below.
    void statement(const QColor& dot, const QString& headline, const QString& detail);
    /// Its line breaks are kept.
    void paragraph(const QString& text);
    /// The first row is the heading, which returns on each page. The columns start at these cm.
    void table(const QList<QStringList>& rows, const QList<double>& startsCm);
    /// A line of a two-column table.
    void entry(const QString& label, const QString& text);
    void plot(Plot& plot, const PictureStyle& style);

    static constexpr double textWidthCm = 17;

private:
    void needRoom(double height);
    void startPage();
    void flow(const QString& text, const QFont& font, const QColor& colour, double indent);

    QPdfWriter m_pdf;
    QCPPainter m_painter;
    QString m_footer;
    int m_page = 0;
    double m_y = 0;
};

} // namespace pagefit
