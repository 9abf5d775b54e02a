#pragma once

#include "ui/plots/plot.h"
#include "ui/time/timeline.h"

namespace pagefit {

/// The channels of a recording, each in a lane, under a strip of the rows that were cut from them.
class TimePlot : public Plot {
public:
    explicit TimePlot(Document& document);

    [[nodiscard]] bool hasData() const override;
    /// Zooms to a stretch and its surroundings.
    void showStretch(const Stretch& stretch);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;
    [[nodiscard]] bool canPickRange(const QCPAxisRect& /*panel*/) const override { return true; }
    void pickRange(Band range) override;

private:
    struct Lane {
        Channel channel;
        QString role;
        QColor colour;
        const Envelope* envelope = nullptr;
        double gain = 1;
        std::vector<Stretch> faults; ///< what findings point to in this channel

        /// With the gain, or NaN twice for an empty extent.
        [[nodiscard]] Extent scaled(Extent stored) const;
    };

    void listLanes();
    void listLegend();
    [[nodiscard]] const Batch& batch() const { return m_dataset->batch(); }
    [[nodiscard]] std::span<const Stretch> rows() const;
    [[nodiscard]] std::optional<std::size_t> rowAt(double place) const;
    [[nodiscard]] QColor colourOf(std::size_t row) const;
    [[nodiscard]] int stripHeight() const;
    [[nodiscard]] QRectF laneBox(std::size_t lane) const;
    /// The part of a box that a stretch covers, at least a pixel wide. Empty where it is out of sight.
    [[nodiscard]] QRectF boxOf(const Stretch& stretch, const QRectF& within) const;

    void paintAll(QCPPainter& painter) const;
    void paintRows(QCPPainter& painter) const;
    void paintLane(QCPPainter& painter, const Lane& lane, const QRectF& box) const;
    void paintSamples(QCPPainter& painter, const Lane& lane, const QRectF& box) const;
    void paintUnused(QCPPainter& painter) const;
    void paintSelectedRow(QCPPainter& painter) const;

    std::shared_ptr<const OpenDataset> m_dataset;
    Timeline m_timeline;
    std::vector<Lane> m_lanes;
};

} // namespace pagefit
