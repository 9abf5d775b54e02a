#pragma once

#include "ui/inspector/inspected_page.h"
#include "ui/plots/plot.h"

namespace pagefit {

/// The experiments of the inspected page as points. Outliers are marked, and each is named on hover.
class ScatterPlot : public Plot {
public:
    ScatterPlot(Document& document, const InspectedPage& page, QString title, const QString& fileStem);

    [[nodiscard]] bool hasData() const override;
    [[nodiscard]] QString paperTitle() const override;

protected:
    struct Point {
        QPointF at;
        std::size_t row = 0;
        bool hollow = false;
    };

    [[nodiscard]] const InspectedPage& inspected() const { return m_page; }
    /// Picks a power of 1000 to count in, so that tick labels are short at any scale.
    void chooseUnit(std::span<const Complex> values);
    [[nodiscard]] double unit() const { return m_unit; }
    /// "measured (10⁻³ A)"
    [[nodiscard]] QString axisLabel(const QString& quantity) const;
    /// Shows the finite ones.
    void setPoints(std::vector<Point> points);
    /// Over the points of experiments that were not excluded.
    [[nodiscard]] Extent extentOf(double (QPointF::*coordinate)() const) const;
    /// Paints under the points.
    virtual void paintGuide(QCPPainter& painter) const = 0;
    /// A column of experiment numbers, then the real and imaginary parts of each quantity.
    [[nodiscard]] std::vector<PlotColumn>
    rowColumns(const QList<std::pair<QString, std::span<const Complex>>>& quantities) const;
    [[nodiscard]] QPointF pixelOf(QPointF at) const;

    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;
    [[nodiscard]] QString emptyText() const override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] bool isExcluded(std::size_t row) const;
    [[nodiscard]] bool isOutlier(std::size_t row) const;
    [[nodiscard]] std::optional<std::size_t> rowNear(QPointF pixel) const;
    [[nodiscard]] QStringList factsOf(std::size_t row) const;
    void paintPoints(QCPPainter& painter) const;

    const InspectedPage& m_page;
    std::vector<Point> m_points;
    int m_exponent = 0;
    double m_unit = 1;
};

} // namespace pagefit
