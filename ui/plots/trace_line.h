#pragma once

#include "ui/plots/painted.h"
#include "ui/reduce/trace.h"

namespace pagefit {

/// Draws a trace from its least and greatest value in each column of pixels. No spike vanishes, and the cost
/// follows the width of the plot, not the number of pages. Plot::addTrace() makes one.
class TraceLine : public PanelArt {
public:
    TraceLine(const QCPAxisRect* panel, std::shared_ptr<const Trace> trace, const QColor& excited,
              const QColor& unexcited);

    [[nodiscard]] const Trace& trace() const { return *m_trace; }
    /// Fills the area down to `lower` instead of drawing a line, as for a band of uncertainty.
    void fillDownTo(std::shared_ptr<const Trace> lower) { m_lower = std::move(lower); }
    /// Makes the line so wide that it shows on both sides of one that is drawn over it.
    void widen() { m_margin = 1; }

protected:
    void draw(QCPPainter* painter) override;

private:
    /// The pixels that the pages of one column span, or the place of one page.
    struct Stroke {
        double x = 0;
        double top = 0;
        double bottom = 0;
        bool joined = false; ///< to the stroke before
    };

    [[nodiscard]] std::vector<Stroke> strokes(Trace::Part part, double columnWidth) const;
    [[nodiscard]] double heightOf(double value) const;
    void drawLine(QCPPainter& painter, const std::vector<Stroke>& line, const QColor& colour,
                  double columnWidth) const;
    void drawArea(QCPPainter& painter, const std::vector<Stroke>& area, const QColor& colour,
                  double columnWidth) const;

    std::shared_ptr<const Trace> m_trace;
    std::shared_ptr<const Trace> m_lower;
    QColor m_excited;
    QColor m_unexcited;
    double m_margin = 0; ///< in pixels
};

/// The part of a line within a box. Far-off ends are slow to draw.
[[nodiscard]] std::optional<QLineF> clippedLine(const QLineF& line, const QRectF& box);

/// Joins the lines that meet.
[[nodiscard]] QPainterPath pathAlong(std::span<const QLineF> lines);

/// Pixels of the device for each pixel of the layout; 2 for vector output.
[[nodiscard]] double pixelDensity(const QCPPainter& painter);

} // namespace pagefit
