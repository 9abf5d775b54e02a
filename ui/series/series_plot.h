#pragma once

#include "io/results/contents/series_contents.h"
#include "ui/plots/plot.h"

/// The plots of a series. One of a single measurement is that of a series of one.
namespace pagefit {

/// Panels one above the other, of curves that keep their numbers for the read-out and the export.
class SeriesPlot : public Plot {
public:
    SeriesPlot(Document& document, QString title, const QString& fileStem);

    void setSeries(std::shared_ptr<const Series> series);
    [[nodiscard]] bool hasData() const override { return m_series != nullptr; }

protected:
    struct Curve {
        QString name;
        QVector<double> x = {};
        QVector<double> y = {};      ///< NaN leaves a gap
        QVector<double> halves = {}; ///< of the 95% intervals, for a curve of a point a member

        void add(double key, double value, double standardError);
        [[nodiscard]] Extent extent() const;
    };

    [[nodiscard]] const Series& series() const { return *m_series; }
    /// Call this first in rebuild(), with the label of each panel's values.
    void arrange(const QStringList& labels);
    [[nodiscard]] QCPAxis* valueAxis(int panel) const { return m_panels[panel]->axis(QCPAxis::atLeft); }
    [[nodiscard]] QCPAxis* keyAxis(int panel) const { return m_panels[panel]->axis(QCPAxis::atBottom); }
    /// Gives the panels one axis along their bottom.
    void shareKeys(const QString& label, Extent range, double margin, bool logarithmic = false);
    /// Labels an axis with the values that order the members, and returns their range.
    Extent showOrderOn(QCPAxis* axis) const;
    /// Puts the members along the bottom. A click then opens the nearest.
    void shareMembers();

    QCPGraph* addCurve(int panel, Curve curve, const QColor& colour, Qt::PenStyle style = Qt::SolidLine);
    void addLabel(int panel, QPointF at, const QString& text, const QColor& colour, Qt::Alignment from);
    /// A track's number, to the right of its last value. Numbers that would cover each other move down.
    void addNumber(int panel, const Curve& curve, std::size_t track, const QColor& colour);
    /// The user's limit on the sensitivity's peak, if there is one.
    void addPeakLimit(int panel, Extent& range);
    /// The usable lines of one entry, as magnitudes.
    [[nodiscard]] static Curve magnitudesOf(const Response& response, std::size_t input, std::size_t output,
                                            const QString& name);
    [[nodiscard]] QColor memberColour(std::size_t index) const;
    [[nodiscard]] QString labelOf(const Member& member) const;

    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;

private:
    struct TrackNumber {
        int panel = 0;
        QPointF at;
        QString text;
        QColor colour;
    };

    void paintNumbers(QCPPainter& painter) const;

    std::shared_ptr<const Series> m_series;
    std::vector<TrackNumber> m_numbers; ///< from the top
    QList<QCPAxisRect*> m_panels;
    std::vector<std::pair<int, Curve>> m_curves; ///< with their panels
    bool m_alongMembers = false;
};

/// The frequency of each track. By speed it is Campbell's diagram, with the orders and the critical speeds.
class CampbellPlot : public SeriesPlot {
public:
    explicit CampbellPlot(Document& document) : SeriesPlot(document, "Campbell diagram", "campbell") {}
    [[nodiscard]] QString paperTitle() const override;

protected:
    void rebuild() override;

private:
    void addOrders(double fastest, double highest);
};

/// The peaks, the margins and the damping, with their intervals.
class TrendPlot : public SeriesPlot {
public:
    explicit TrendPlot(Document& document) : SeriesPlot(document, "Trends", "trends") {}

protected:
    void rebuild() override;

private:
    Extent addAxes(int panel, const QString& what,
                   const std::function<std::optional<LoopFigure>(const LoopAxis&)>& figureOf);
    Extent addTracks(int panel, bool ofDamping);
};

/// The magnitude of one entry in each member, one behind the other.
class WaterfallPlot : public SeriesPlot {
public:
    explicit WaterfallPlot(Document& document) : SeriesPlot(document, "Waterfall", "waterfall") {}

    void setEntry(bool ofSensitivity, std::size_t input, std::size_t output);
    [[nodiscard]] QString paperTitle() const override;

protected:
    void rebuild() override;

private:
    /// Null where the member lacks the entry.
    [[nodiscard]] const Response* responseIn(const Member& member) const;

    bool m_ofSensitivity = false;
    std::size_t m_input = 0;
    std::size_t m_output = 0;
};

/// |S| of each axis under the user's limit, and the greatest singular value below it. Of several members, it
/// shows the axis with the highest peak.
class SensitivityPlot : public SeriesPlot {
public:
    SensitivityPlot(Document& document, const QString& fileStem)
        : SeriesPlot(document, "Sensitivity", fileStem)
    {
    }
    [[nodiscard]] bool hasData() const override;
    [[nodiscard]] QString paperTitle() const override;

protected:
    void rebuild() override;
    [[nodiscard]] QString emptyText() const override;
};

/// The first member that could be read.
[[nodiscard]] const Outcome& firstOutcomeOf(const Series& series);

} // namespace pagefit
