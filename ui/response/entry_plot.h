#pragma once

#include "ui/plots/plot.h"
#include "ui/reduce/response_view.h"
#include "ui/response/entry_panel.h"
#include "ui/response/response_settings.h"

namespace pagefit {

/// A matrix of the entries of X, with a row for each output and a column for each input.
class EntryPlot : public Plot {
    Q_OBJECT
public:
    /// Borrows the settings. Call refresh() when they change.
    EntryPlot(Document& document, const ResponseSettings& settings, QString title, const QString& fileStem);

    [[nodiscard]] const QList<EntryPanel*>& panels() const { return m_panels; }

signals:
    /// The user clicked one entry among several.
    void entryChosen(std::size_t column, std::size_t output);

protected:
    struct PanelRow {
        EntryPanel::Kind kind;
        std::size_t output;

        bool operator==(const PanelRow&) const = default;
    };

    [[nodiscard]] const ResponseSettings& settings() const { return m_settings; }
    [[nodiscard]] const Solution& solution() const { return *document().solution(); }

    /// Makes a panel for each row and each input shown. Panels that stay keep their zoom.
    void arrange(const std::vector<PanelRow>& rows);
    [[nodiscard]] EntryPanel* panelOf(EntryPanel::Kind kind, std::size_t column, std::size_t output) const;

    [[nodiscard]] ResponseView currentView(std::size_t column, std::size_t output, bool bands) const;
    [[nodiscard]] std::optional<ResponseView> pinnedView(std::size_t column, std::size_t output) const;
    /// Names the pinned response and the limits, where there are any, after the entries that are given.
    void finishLegend(QList<LegendEntry> entries);
    [[nodiscard]] QColor pinnedColour() const;

    /// "output ← input, X(i,j)", and the peak's value and place.
    void head(EntryPanel& panel, const ResponseEntry& entry, bool decibels) const;
    /// "dB re 1 µm/A" or "µm/A"
    [[nodiscard]] QString magnitudeUnit(const EntryPanel& panel, bool decibels) const;
    /// The page, and the magnitude, phase and coherence there.
    [[nodiscard]] QString describePage(const EntryPanel& panel, std::size_t page) const;
    /// "X(1,2)"
    [[nodiscard]] static QString entryName(const EntryPanel& panel);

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
