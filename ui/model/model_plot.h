#pragma once

#include "ui/document/modelling.h"
#include "ui/response/bode_plot.h"

namespace pagefit {

/// The data, and the model within the band that was fitted.
[[nodiscard]] ResponseScene sceneOfModel(const std::shared_ptr<const Solution>& fitted);

/// The data with the model over them and a line at each pole, above the misfit.
class ModelPlot : public BodePlot {
    Q_OBJECT
public:
    /// Both must hold the same model whenever the plot is drawn.
    ModelPlot(Document& document, const ResponseSettings& settings, const Modelling& modelling);

    [[nodiscard]] bool hasData() const override { return BodePlot::hasData() && m_modelling.result(); }

signals:
    void clickedAt(double hertz);
    void bandPicked(pagefit::Band hertz);
    /// Lets the tab add to the context menu.
    void menuOpeningAt(double hertz, QMenu* menu);

protected:
    [[nodiscard]] bool hasStrip() const override { return true; }
    void fillStrip(EntryPanel& panel) override;
    void mark(const EntryPanel& panel) override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;
    void pickRange(Band range) override;
    void extendMenu(QMenu& menu) override;

private:
    [[nodiscard]] const Solution& fitted() const { return *m_modelling.result(); }
    /// In standard errors, or else in per cent.
    [[nodiscard]] double misfit(std::size_t page, std::size_t input, std::size_t output) const;
    [[nodiscard]] QString misfitUnit() const { return fitted().model->hasNoise ? "standard errors" : "%"; }

    const Modelling& m_modelling;
};

} // namespace pagefit
