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
    void smallPrint(const QString& text);
    /// A result that must catch the eye.
    void banner(const QColor& colour, const QString& headline, const QString& detail);
    /// The first row is the heading, which returns on each page. Columns are as wide as their texts need.
    void table(const QList<QStringList>& rows);
    /// A line of a two-column table.
    void entry(const QString& label, const QString& text);
    void plot(Plot& plot, const PictureStyle& style);

    /// A plot of about this height. It grows or shrinks so that it and those like it fill the page.
    void figure(Plot& plot, double heightCm);
    /// What is left of the page.
    [[nodiscard]] double roomCm() const;

    static constexpr double textWidthCm = 17;
    static constexpr double rowCm = 0.44; ///< of a table
    static constexpr double figurePoints = 7.5;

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
