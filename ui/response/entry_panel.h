#pragma once

#include "ui/style/theme.h"

#include <qcustomplot.h>

namespace pagefit {

/// One small plot in a matrix of responses, with a heading and a remark above it.
class EntryPanel : public QCPAxisRect {
public:
    enum class Kind { Magnitude, Phase, Strip, Nyquist };

    EntryPanel(QCustomPlot* plot, Kind shown, std::size_t input, std::size_t measured);

    /// The `name` is shortened to fit. The first of the `remarks` that fits is drawn.
    void setTexts(const QString& name, const QStringList& remarks);
    /// For the left axis, from the longest. The first that fits is drawn, or else the last.
    void setValueLabels(const QStringList& labels) { m_valueLabels = labels; }
    /// In a `roomy` matrix the remark has a line of its own.
    void setLook(const QFont& typeface, const Theme& theme, bool roomy);
    /// Its share of the height.
    [[nodiscard]] static double weightOf(Kind shown);
    [[nodiscard]] double weight() const { return weightOf(kind); }
    /// With its margins, below which it could not be read.
    [[nodiscard]] int leastHeight() const;
    [[nodiscard]] QString heading() const { return m_name; }
    [[nodiscard]] QString remark() const { return m_remarks.value(0); }

    void update(UpdatePhase phase) override;

    const Kind kind;
    const std::size_t column;
    const std::size_t output;

protected:
    int calculateAutoMargin(QCP::MarginSide side) override;

private:
    [[nodiscard]] const QCPLayoutGrid& grid() const { return *static_cast<const QCPLayoutGrid*>(layout()); }
    [[nodiscard]] bool remarkHasOwnLine() const;
    [[nodiscard]] int headingHeight() const;
    void chooseLabels();
    void paintTexts(QCPPainter& painter) const;

    QString m_name;
    QStringList m_remarks;
    QStringList m_valueLabels;
    QFont m_typeface;
    bool m_roomy = true;
    const Theme* m_theme = &currentTheme();
};

/// Shares out the room that the panels' labels leave, so that panels of one kind come out the same size.
class EntryGrid : public QCPLayoutGrid {
public:
    void updateLayout() override;
};

} // namespace pagefit
