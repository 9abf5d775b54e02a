#pragma once

#include "ui/plots/plot.h"
#include "ui/response/entry_panel.h"
#include "ui/response/entry_views.h"
#include "ui/response/response_settings.h"

namespace pagefit {

/// A matrix of the entries of a response, with a row for each output and a column for each input.
class EntryPlot : public Plot {
    Q_OBJECT
public:
    /// Borrows the settings. Call refresh() when they change.
    EntryPlot(Document& document, const ResponseSettings& settings, QString title, const QString& fileStem);

    [[nodiscard]] const QList<EntryPanel*>& panels() const { return m_panels; }
    [[nodiscard]] const ResponseSettings& settings() const { return m_settings; }
    [[nodiscard]] bool hasData() const override { return m_settings.scene != nullptr; }
    [[nodiscard]] QString paperTitle() const override;

signals:
    /// The user clicked one entry among several.
    void entryChosen(std::size_t column, pagefit::ChannelSpan outputs);

protected:
    struct PanelRow {
        EntryPanel::Kind kind;
        std::size_t output;

        bool operator==(const PanelRow&) const = default;
    };

    [[nodiscard]] const ResponseScene& scene() const { return *m_settings.scene; }

    /// Makes a panel for each row and each input shown. Panels that stay keep their zoom.
    void arrange(const std::vector<PanelRow>& rows);
    [[nodiscard]] EntryPanel* panelOf(EntryPanel::Kind kind, std::size_t column, std::size_t output) const;

    /// Those that a panel draws.
    [[nodiscard]] virtual ChannelSpan outputsOf(const EntryPanel& panel) const { return {panel.output}; }
    /// Null unless the entry is the sensitivity or the open loop of one axis.
    [[nodiscard]] const LoopAxis* loopAxisOf(std::size_t column, std::size_t output) const;
    /// The user's on this quantity, as magnitudes, with that of the peak on an entry that it applies to.
    [[nodiscard]] std::vector<double> limitLines(std::size_t column, std::size_t output) const;
    /// Names the overlays and the limits, where there are any, after the entries that are given.
    void finishLegend(QList<LegendEntry> entries);
    [[nodiscard]] QColor overlayColour(std::size_t index) const;

    /// "output ← input", and the peak's value and place or the loop's margin.
    void head(EntryPanel& panel, const ResponseEntry& entry, bool decibels) const;

    void pick(const QCPAxisRect& panel, QPointF at) override;
    [[nodiscard]] virtual std::optional<std::size_t> pageAt(const EntryPanel& panel, QPointF at) const = 0;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    [[nodiscard]] QString emptyText() const override;

private:
    const ResponseSettings& m_settings;
    std::vector<PanelRow> m_rows;
    ChannelSpan m_inputs;
    QList<EntryPanel*> m_panels;
};

} // namespace pagefit
